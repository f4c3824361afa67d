// Usage: npx tsx test/accuracy/pairing.ts [FIRST_SEED] [COUNT]. Scores the moves that `fix` would make, with no CLI.
import { emptyPlan, type EnginePlan } from "../../lib/model/engine-plan";
import { NO_STEP } from "../../lib/model/resource";
import { movesIn } from "../../lib/review/renames/moves";
import { goalsFrom, stateFrom, type ResourceSpec } from "../../lib/testing/specs";
import { configOf } from "../../policies";
import { refactor, type Declared } from "./refactors";

const PLACE = { stack: "dev", project: "project" };

/** A plan that replaces nothing, and deletes what the program does not declare. */
export function planBetween(before: ResourceSpec[], after: ResourceSpec[]): EnginePlan {
  const state = stateFrom(before, PLACE);
  const goals = goalsFrom(after, state, PLACE).map((goal) => ({ ...goal, step: NO_STEP }));
  const declared = new Set(goals.map(({ urn, alias }) => alias ?? urn));
  const deleted = new Set(state.resources.map(({ urn }) => urn).filter((urn) => !declared.has(urn)));
  return { ...emptyPlan(state), goals, deleted, stoppedBy: undefined };
}

export const specsOf = (all: Declared[]): ResourceSpec[] =>
  all.map(({ name, type, component, parent, inputs, inputsFrom }) => ({
    name,
    type,
    component,
    parent,
    inputs,
    inputsFrom,
  }));

export function scoreOf(seed: number) {
  const { before, after, edits } = refactor(seed);
  const plan = planBetween(specsOf(before), specsOf(after));
  const { pairs, ties } = movesIn({ plan, findings: [] }, { config: configOf({}, {}) });
  const [was, is] = [before, after].map((side) => new Map(side.map(({ urn, identity }) => [urn, identity])));
  const [stays, paired] = [new Set(is.values()), new Set(pairs.map(({ old }) => old.urn))];
  const moved = before.filter(({ urn, identity, component }) => !component && stays.has(identity) && !is.has(urn));
  const wrong = pairs.filter(({ old, next }) => old.custom && was.get(old.urn) !== is.get(next.urn));
  const missed = moved.filter(({ urn }) => !paired.has(urn));
  return { seed, edits, moved, wrong, missed, ties, isFinished: wrong.length + missed.length === 0 };
}

if (require.main === module) {
  const [first = 1, count = 1000] = process.argv.slice(2).map(Number);
  const scores = Array.from({ length: count }, (_, i) => scoreOf(first + i));
  const total = (of: "moved" | "wrong" | "missed") => scores.reduce((sum, score) => sum + score[of].length, 0);
  for (const { seed, edits, wrong, missed, ties } of scores.filter(({ isFinished }) => !isFinished)) {
    const pairs = wrong.map(({ old, next }) => `${old.name}=${next.name}`);
    console.log(
      `${seed}: wrong [${pairs.slice(0, 3)}], missed [${missed.slice(0, 3).map(({ name }) => name)}], ${ties.length} ties; ${edits.join(", ")}`,
    );
  }
  const finished = scores.filter(({ isFinished }) => isFinished).length;
  console.log(
    `${count} refactors, ${total("moved")} moves: ${total("wrong")} wrong pairs, ${total("missed")} not paired. ${finished} finished without --move.`,
  );
}
