import { definePolicy, type Report } from "../lib/findings/policy";
import { mildest, type Level } from "../lib/model/level";
import type { Gap } from "../lib/model/oracle";
import type { Prior } from "../lib/model/resource";
import { groupBy, uniqueBy } from "../lib/util/collections";
import { gapMessage } from "../lib/wording/gaps";
import { names } from "../lib/wording/text";

interface Data {
  stack: Gap;
  resources: { gap: Gap; subjects: readonly Prior[] };
  /** Users' tools know this message by its id. */
  swept: Gap;
  flags: Gap;
}

const causeOf = (gap: Gap) => [gap.kind, gap.why, "plugin" in gap ? gap.plugin : ""].join();

function omission(gap: Gap, strictest: Level): Report<Data> {
  const advisory = mildest(strictest, "advisory");
  // Most delete-first replaces take nothing along, and most runs have no such flags, so these two cannot block.
  if (gap.why === "no-replacement-steps") return { id: "swept", data: gap, atMost: advisory };
  if (gap.why === "unseen-flags") return { id: "flags", data: gap, atMost: advisory };
  return { id: "stack", data: gap, key: causeOf(gap), atMost: strictest };
}

export const noUnverifiedChange = definePolicy({
  name: "no-unverified-change",
  displayName: "No unverified change",
  description:
    "A change must not pass merely because the state, a provider or the engine's plan could not be consulted.",
  remediation:
    "Follow the remedy in the finding. replace-guard doctor checks the state, the providers and the settings.",
  severity: "high",
  level: "mandatory",
  needsChange: true,
  options: {},
  messages: {
    stack: (gap: Gap, { stack }) =>
      gapMessage("Nothing in this stack could be checked for a replace or a delete.", gap, stack),
    resources: ({ gap, subjects }: Data["resources"], { stack }) => {
      const [only, second] = subjects;
      const says = "could not be checked.";
      return gapMessage(only && !second ? { subject: only, says } : `${names(subjects, 200)} ${says}`, gap, stack);
    },
    swept: (gap: Gap, { stack }) => gapMessage("This saved preview may not show every delete.", gap, stack),
    flags: (gap: Gap, { stack }) => gapMessage("This update could be checked only in part.", gap, stack),
  },
  async check(plan, _options, { levelOf }) {
    // It is never stricter than the policies that it stands in for.
    const [replace, remove] = [levelOf("no-guarded-replace"), levelOf("no-guarded-delete")];
    const strictest = mildest(replace, remove) === replace ? remove : replace;
    if (plan.gap) return [omission(plan.gap, strictest)];

    const levelFor = ({ kind, why }: Gap): Level => {
      // The update that follows gets a plan of its own, and blocks if it cannot.
      if (why === "left-to-update") return mildest(strictest, "advisory");
      // Without the engine's plan, a resource may be deleted as well as replaced.
      return kind === "engine" ? strictest : replace;
    };
    const unverified = (await plan.guardedChanges())
      .filter((change) => change.op === "unverified")
      .map((change) => ({ ...change, level: levelFor(change.gap) }));
    const byCause = groupBy(unverified, ({ gap, level }) => causeOf(gap) + level);
    const reports = [...byCause].map(([cause, changes]): Report<Data> => {
      const { gap, level } = changes[0];
      const subjects = uniqueBy(
        changes.map(({ old }) => old),
        ({ urn }) => urn,
      );
      // An update meets resources one at a time, and a cause that only warns must still name the later ones.
      const key = [cause, ...subjects.map(({ urn }) => urn)].join("\0");
      return { id: "resources", data: { gap, subjects }, key, atMost: level };
    });
    return [...reports, ...(await plan.omissions()).map((gap) => omission(gap, strictest))];
  },
});
