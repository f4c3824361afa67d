// The moves that `replace-guard fix` makes in one plan, and the check that they had the effect meant.
import { renameNeedsAlias } from "../../../policies/rename-needs-alias";
import { guardOver } from "../../guard/guard";
import { typeFamily } from "../../guard/likeness";
import { matches, type Tags } from "../../guard/selector";
import type { Pair, Tie } from "../../model/change";
import type { EnginePlan } from "../../model/engine-plan";
import type { Finding } from "../../model/finding";
import { Program } from "../../model/program";
import { inNameOrder, isCloudResource, isManaged, type Goal, type Prior, type Resource } from "../../model/resource";
import type { Config } from "../../settings/config";
import { InputError } from "../../util/input-error";
import { listed, quoted } from "../../wording/text";
import { goneIn } from "./deletes";
import { pairUp } from "./pair-up";

export interface ReviewedPlan {
  readonly plan: EnginePlan;
  readonly findings: readonly Finding[];
}

function programOf({ state, goals }: EnginePlan): Program {
  const program = new Program(state);
  for (const goal of goals) program.add(goal);
  return program;
}

/** Each side is a name, a URN, or a URN's end from the type on. A name may itself hold a `=`. */
function pairNamed(text: string, olds: readonly Prior[], news: readonly Goal[]): Pair {
  const named = <R extends Resource>(all: readonly R[], part: string) =>
    all.filter(({ name, urn }) => name === part || urn === part || urn.endsWith(`::${part}`));
  const sides = [...text.matchAll(/=/g)].map(({ index }) => ({
    olds: named(olds, text.slice(0, index)),
    news: named(news, text.slice(index + 1)),
  }));
  const refused = (why: string) => new InputError(`--move ${quoted(text)}: ${why}`);
  if (sides.length === 0) throw refused("write it as OLD=NEW.");
  if (sides.every((side) => side.olds.length === 0))
    throw refused("no resource that leaves the program has that old name.");
  const readings = sides.flatMap((side) => side.olds.flatMap((old) => side.news.map((next) => ({ old, next }))));
  if (readings.length === 0) throw refused("no resource that is new in the program has that new name.");
  const kindOf = ({ custom, type }: Resource) => (custom ? typeFamily(type).replace(/:.*:/, ":") : "component");
  const [pair, ...others] = readings.filter(({ old, next }) => kindOf(old) === kindOf(next));
  if (!pair) throw refused("the two are of different types.");
  if (others.length === 0) return pair;
  const spelt = [pair, ...others].map(({ old, next }) => JSON.stringify(`${old.urn}=${next.urn}`));
  throw refused(`several resources have those names. Give one of ${listed(spelt, 5, "or")}.`);
}

interface Choices {
  readonly config: Config;
  readonly stackTags?: Tags;
  /** The values of `--move`. */
  readonly named?: readonly string[];
}

/** It leaves out a delete that somebody has approved, and a resource that `rename-needs-alias` is told to skip. */
export function movesIn(
  { plan, findings }: ReviewedPlan,
  { config, stackTags, named = [] }: Choices,
): { pairs: Pair[]; ties: Tie[] } {
  const program = programOf(plan);
  const guard = guardOver(program, config.guardSettings, stackTags);
  const gone = inNameOrder(goneIn(plan, program).filter(isManaged));
  const added = program.goals.filter((goal) => !program.priorOf(goal));
  const chosen = [...new Set(named)].map((text) => pairNamed(text, gone, added));
  const sides = new Set<Resource>(chosen.flatMap(({ old, next }) => [old, next]));
  if (sides.size < chosen.length * 2) throw new InputError("Two --move flags name the same resource.");

  const approved = new Set(findings.flatMap(({ waived, urn }) => (waived === "approved" ? [urn] : [])));
  const { skip } = config.optionsOf(renameNeedsAlias);
  const isSkipped = (old: Prior) => !guard.isGuarded(old) && skip.some((rule) => matches(rule, old, guard));
  const isWanted = (old: Prior) => sides.has(old) || !(approved.has(old.urn) || isSkipped(old));
  const { pairs, ties } = pairUp({ program, ...guard }, gone, chosen);
  return {
    pairs: [...pairs].flatMap(([old, next]) => (isWanted(old) ? [{ old, next }] : [])),
    ties: ties.map(({ olds, news }) => ({ olds: olds.filter(isWanted), news })).filter(({ olds }) => olds.length > 0),
  };
}

/** The resources in state that a plan deletes or replaces. */
function lossesIn(plan: EnginePlan): Prior[] {
  const program = programOf(plan);
  const replaced = plan.goals.flatMap((goal) => (goal.step.op === "replace" && program.priorOf(goal)) || []);
  return [...goneIn(plan, program), ...replaced].filter((old) => isCloudResource(old) && isManaged(old));
}

const optionsOf = ({ protect, ignoreChanges, step }: Goal) =>
  [
    protect,
    ...ignoreChanges,
    step?.deletedWith,
    ...(step?.replaceWith ?? []),
    ...(step?.replaceOnChanges ?? []),
  ].filter(Boolean);

export interface Effect {
  /** The engine does not take the new resource for the old one. */
  readonly unmoved: readonly Pair[];
  /** It has lost an option. Go's SDK, for one, keeps only what the last of a resource's transformations sets. */
  readonly stripped: readonly Pair[];
  readonly newlyLost: readonly Prior[];
  /** They are not guarded, and an input of theirs forces a replace, with an alias or without. */
  readonly stillReplaced: readonly Prior[];
  /** The losses of guarded resources that were not reported before. */
  readonly newFindings: readonly Finding[];
}

export function effectOf(pairs: readonly Pair[], before: ReviewedPlan, after: ReviewedPlan): Effect {
  const program = programOf(after.plan);
  const moved = new Set(pairs.map(({ old }) => old.urn));
  const lost = new Set(lossesIn(before.plan).map(({ urn }) => urn));
  const losses = lossesIn(after.plan);
  const dead = new Set<unknown>(
    before.findings.flatMap(({ respellings = [] }) => respellings.map(({ entry }) => entry)),
  );
  const topicOf = ({ policy, urn }: Finding) => [policy, urn].join();
  const known = new Set(before.findings.map(topicOf));
  // A plan that ends at a protected delete has no findings for the deletes after it.
  const isLoss = ({ policy, waived, urn = "" }: Finding) =>
    policy.startsWith("no-guarded-") && !waived && !lost.has(urn);
  return {
    unmoved: pairs.filter(({ old, next }) => program.get(next.urn)?.alias !== old.urn),
    stripped: pairs.filter(({ next }) => {
      const now = optionsOf(program.get(next.urn) ?? next);
      return optionsOf(next).some((option) => !now.includes(option) && !dead.has(option));
    }),
    newlyLost: losses.filter(({ urn }) => !lost.has(urn)),
    stillReplaced: losses.filter((old) => moved.has(old.urn) && program.successorOf(old)),
    newFindings: after.findings.filter((finding) => isLoss(finding) && !known.has(topicOf(finding))),
  };
}
