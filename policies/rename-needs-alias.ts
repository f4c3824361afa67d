import { uniqueBy } from "../lib/util/collections";
import { skipOption } from "../lib/settings/selectors";
import type { Delete, Rename, Tie } from "../lib/model/change";
import { definePolicy, type Report } from "../lib/findings/policy";
import { renameKey, renameWording, tieWording } from "../lib/wording/rename";

interface Data {
  renamed: Delete & { rename: Rename };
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
  remediation: "Add the alias in the finding to the resource's options.",
  severity: "medium",
  level: "advisory",
  needsChange: true,
  options: { skip: skipOption },
  messages: {
    renamed: (change: Data["renamed"], { language }) => ({
      headline: fate(change),
      ...renameWording(change.rename, change, language),
    }),
    tied: (change: Data["tied"], { language }) => ({
      headline: fate(change),
      ...tieWording(change.tie, change, language),
    }),
  },
  async check(plan) {
    const deletes = (await plan.changes()).filter((change) => change.op === "delete");
    // Of the resources that one alias fixes, the one that takes it speaks for all.
    const tops = deletes.filter(({ old, rename }) => rename?.top.old === old);
    return uniqueBy([...tops, ...deletes], renameKey).flatMap((change): Report<Data>[] => {
      const { rename, tie } = change;
      const placement = { subject: change.old, about: [renameKey(change)], key: renameKey(change) };
      if (rename) return [{ id: "renamed", data: { ...change, rename }, ...placement }];
      return tie ? [{ id: "tied", data: { ...change, tie }, ...placement }] : [];
    });
  },
});
