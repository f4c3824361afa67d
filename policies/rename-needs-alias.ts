import { groupBy } from "../lib/util/collections";
import { skipOption } from "../lib/settings/selectors";
import type { Delete, Rename, Tie } from "../lib/model/change";
import { definePolicy, type Report } from "../lib/findings/policy";
import { renameKey, renameWording, tieWording } from "../lib/wording/rename";

interface Data {
  /** With all the renames that its alias fixes. */
  renamed: Delete & { renames: readonly [Rename, ...Rename[]] };
  tied: Delete & { tie: Tie };
}

const fate = ({ old, done, rename }: Delete) => ({
  subject: old,
  says: `${done ? "was" : "will be"} deleted${rename ? " and created again" : ""}.`,
});

export const renameNeedsAlias = definePolicy({
  name: "rename-needs-alias",
  displayName: "A rename needs an alias",
  description: "A resource that is renamed or moved without an alias is deleted and created again.",
  remediation: "Run replace-guard fix, or add the alias in the finding to the resource's options.",
  severity: "medium",
  level: "advisory",
  needsChange: true,
  options: { skip: skipOption },
  messages: {
    renamed: (change: Data["renamed"], context) => ({
      headline: fate(change),
      ...renameWording(change.renames, change, context),
    }),
    tied: (change: Data["tied"], context) => ({
      headline: fate(change),
      ...tieWording(change.tie, change, context),
    }),
  },
  async check(plan) {
    const deletes = (await plan.changes()).filter((change) => change.op === "delete");
    // Of the resources that one alias fixes, the one that takes it speaks for all.
    const tops = deletes.filter(({ old, rename }) => rename?.top.old === old);
    return [...groupBy(new Set([...tops, ...deletes]), renameKey).values()].flatMap(
      ([change, ...below]): Report<Data>[] => {
        const { rename, tie } = change;
        const placement = { subject: change.old, about: [renameKey(change)], key: renameKey(change) };
        const others = below.flatMap((other) => other.rename ?? []);
        if (rename) return [{ id: "renamed", data: { ...change, renames: [rename, ...others] }, ...placement }];
        return tie ? [{ id: "tied", data: { ...change, tie }, ...placement }] : [];
      },
    );
  },
});
