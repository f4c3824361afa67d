import { clearance } from "../predict/clearance";
import type { Namesakes } from "../renames/namesake";
import type { Planner } from "../predict/planner";

/** The clearances for what this preview has ruled out, and the update after it would presume. */
export async function ruledOut(
  planner: Planner,
  relevant: () => ReadonlySet<string>,
  namesakes: () => Namesakes,
): Promise<string[]> {
  const { program, state, scope } = planner.facts;
  const mayChange = planner.mayChange();
  const exposed = state.resources.filter(({ urn }) => mayChange.has(urn) && relevant().has(urn));
  const changes = await Promise.all(exposed.flatMap((old) => program.successorOf(old) ?? []).map(planner.change));
  const replaced = changes.filter((change) => change.op === "replace");
  const atRisk = new Set(
    changes.flatMap((change) => (change.op === "replace" || change.op === "unverified" ? [change.old.urn] : [])),
  );
  const spared = replaced.length === 0 ? [] : exposed.filter((old) => scope.includes(old) && !atRisk.has(old.urn));

  const added = program.goals.filter((goal) => !program.priorOf(goal));
  const mistakable = new Set(added.flatMap((goal) => namesakes().candidates(goal)));
  return [
    ...(spared.length === 0 ? [] : replaced.map(({ old }) => clearance.replaced(old))),
    ...spared.map(clearance.spared),
    ...[...mistakable].filter((old) => program.successorOf(old)).map(clearance.stays),
    ...planner.disproved,
  ];
}
