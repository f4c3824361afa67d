// Two runs of one program should declare the same. Where they do not, every later run is likely to change something.
//
// Two previews are alike in all else, so any difference between them counts. A preview and an update are not: a program
// may use a stub in one and a real build in the other. There only what no stub looks like counts: the same members in
// another order, two readings of a clock, or two random GUIDs.
import type { EnginePlan } from "../../model/engine-plan";
import type { Instability } from "../../model/instability";
import { inNameOrder, isCloudResource, type Goal, type PlannedGoal } from "../../model/resource";
import { parseUrn, STACK_TYPE } from "../../model/urn";
import { fingerprint } from "../../properties/compare";
import { withValueAt } from "../../properties/leaves";
import { formatPath, valueAt } from "../../properties/path";
import { isSecret, mapChildren, own, UNKNOWN, type Value } from "../../properties/value";
import { comparable, kindOfDifference, variations, type Variation } from "../../properties/variations";
import { groupBy } from "../../util/collections";
import { cached, lazy } from "../../util/memo";
import type { ReviewRun } from "../planned-changes";
import type { StackFacts } from "../stack-facts";
import { costOf, isProvidersOwn, type Twins } from "./ask-provider";
import { madeUpNamePath, withoutRandomParts } from "./made-up-names";

/** Each takes a few calls to the provider, and more would tell a reader nothing new. */
const MAX_PATHS = 20;

const isCompared = (goal: Goal) => goal.custom && isCloudResource(goal) && goal.viewOf === undefined;
const familyOf = ({ urn, type }: Goal) => `${parseUrn(urn).parentType}\0${type}`;
const withoutDigits = (goal: Goal) => `${familyOf(goal)}\0${goal.name.replace(/\d+/g, "")}`;
const hidingSecrets = (value: Value): Value => (isSecret(value) ? UNKNOWN : mapChildren(value, hidingSecrets));

export class RunComparison {
  private readonly planned: ReadonlyMap<string, PlannedGoal>;
  private readonly found = new Map<string, Variation[]>();
  private readonly unsettled = new Map<string, boolean>();

  /** `plan` is the first run. The program in `facts` is the second, which in an update is still growing. */
  constructor(
    private readonly plan: EnginePlan,
    private readonly facts: Pick<StackFacts, "program" | "oracle">,
    private readonly run: Pick<ReviewRun, "flags" | "stackConfig">,
    private readonly secondRun: "preview" | "update",
  ) {
    this.planned = new Map(plan.goals.map((goal) => [goal.urn, goal]));
  }

  /** What shows at one resource, before its step. */
  async ofResource(second: Goal): Promise<Instability[]> {
    if (!isCompared(second)) return [];
    const first = this.planned.get(second.urn);
    if (first) return this.hasProgramsInputs(first) ? this.inInputs({ first, second }) : [];
    if (this.facts.program.priorOf(second)) return [];
    const namesakes = this.createdByStem().get(withoutDigits(second)) ?? [];
    const earlier = namesakes.find(
      ({ urn, name }) => !this.facts.program.get(urn) && kindOfDifference(name, second.name) === "clock",
    );
    return earlier ? [{ ...this.about(earlier, [second]), kind: "names", paths: [], looksLike: "clock" }] : [];
  }

  /** What shows once the second run has finished. For an update, that leaves out what `ofResource` has found. */
  async ofProgram(): Promise<Instability[]> {
    const { twins, onlyFirst, onlySecond } = this.matched();
    const traders = this.trading(twins);
    const isTrading = new Set(traders.flat());
    const others = this.secondRun === "update" ? [] : twins.filter((pair) => !isTrading.has(pair));
    const found = await Promise.all([
      ...others.map((pair) => this.inInputs(pair)),
      ...traders.map((siblings) => this.inContents(siblings)),
    ]);
    return [...found.flat(), ...(this.plan.stoppedBy ? [] : this.inNames(onlyFirst, onlySecond))];
  }

  private readonly createdByStem = lazy(() =>
    groupBy(this.plan.goals, (goal) => (goal.step.op === "create" ? withoutDigits(goal) : undefined)),
  );

  /** The step of an import holds the cloud's inputs, and that of a resource which `--target` leaves out holds state's. */
  private hasProgramsInputs({ urn, alias, step }: PlannedGoal): boolean {
    const old = this.plan.state.get(alias ?? urn);
    if (step.option === "import" || old?.isBeingImported) return false;
    return step.op !== "same" || (old !== undefined && this.run.flags?.isPartial === false);
  }

  private madeUpName({ first, second }: Twins) {
    return madeUpNamePath(first, second, "pulumi:autonaming" in this.run.stackConfig);
  }

  /** The resources that are getting a name from their provider. */
  private readonly newlyNamed = lazy(() =>
    this.facts.program.goals.flatMap((second) => {
      const first = this.planned.get(second.urn);
      return first && this.madeUpName({ first, second }) ? [[first, second] as const] : [];
    }),
  );

  /** An `apply` can put such a name anywhere, even in a URN. An update needs none of this, since no such name counts there. */
  private readonly settle = lazy(() => withoutRandomParts(this.secondRun === "update" ? [] : this.newlyNamed()));

  private matched() {
    const settle = this.settle();
    const unmatched = new Map(this.plan.goals.filter(isCompared).map((goal) => [settle(goal.urn), goal]));
    const [twins, onlySecond]: [Twins[], Goal[]] = [[], []];
    for (const second of this.facts.program.goals.filter(isCompared)) {
      const first = unmatched.get(settle(second.urn));
      unmatched.delete(settle(second.urn));
      if (!first) onlySecond.push(second);
      else if (this.hasProgramsInputs(first)) twins.push({ first, second });
    }
    const onlyFirst = [...unmatched.values()].filter((first) => this.hasProgramsInputs(first));
    return { twins, onlyFirst, onlySecond };
  }

  private variationsOf(twins: Twins): Variation[] {
    return cached(this.found, twins.second.urn, () => {
      const namePath = this.madeUpName(twins);
      const sideOf = ({ inputs, ignoreChanges }: Goal) =>
        comparable(namePath ? withValueAt(inputs, namePath, UNKNOWN) : inputs, ignoreChanges);
      const [a, b] = [sideOf(twins.first), sideOf(twins.second)];
      if (variations(a, b).length === 0) return [];
      const settled = (value: Value): Value =>
        typeof value === "string" && value !== UNKNOWN ? this.settle()(value) : mapChildren(value, settled);
      return variations(settled(a), settled(b));
    });
  }

  /** The variations that begin at this resource, and do not come down from another. */
  private ownVariations(twins: Twins): Variation[] {
    const { outcome } = twins.first;
    return this.variationsOf(twins).filter(({ path, kind }) => {
      const sources = own(outcome?.propertyDependencies ?? {}, String(path[0])) ?? [];
      // What an `apply` has handed to a resource inside it is not among that resource's dependencies.
      if (this.secondRun === "update") return !outcome?.madeInApply && !sources.some((urn) => this.isUnsettled(urn));
      if (kind === "order") return !sources.some((urn) => this.mayPassOnOrder(urn));
      return !sources.some((urn) => this.isUnsettled(urn));
    });
  }

  /** Whether a resource may have had other outputs in the two runs. */
  private isUnsettled(urn: string): boolean {
    return cached(this.unsettled, urn, () => {
      const [first, second] = [this.planned.get(urn), this.facts.program.get(urn)];
      if (!first || !second || (this.secondRun === "update" && first.step.op !== "same")) return true;
      return fingerprint(hidingSecrets(first.inputs)) !== fingerprint(hidingSecrets(second.inputs));
    });
  }

  /** A made-up name alone cannot shuffle a list. */
  private mayPassOnOrder(urn: string): boolean {
    const [first, second] = [this.planned.get(urn), this.facts.program.get(urn)];
    if (!first || !second || !this.isUnsettled(urn)) return false;
    return second.ignoreChanges.length > 0 || this.variationsOf({ first, second }).length > 0;
  }

  /** An `apply` may have made anything of such a name, such as a hash. */
  private mayUseMadeUpName({ outcome }: Goal): boolean {
    return outcome?.madeInApply === true && this.newlyNamed().length > 0;
  }

  private counts({ first, second }: Twins, { kind, path }: Variation): boolean {
    if (kind === "order") return true;
    if (kind === "other" && (this.secondRun === "update" || this.mayUseMadeUpName(first))) return false;
    // The plan of a replace shows the inputs after a second `Check`, which a policy never sees.
    const isUnlike = this.secondRun === "update" || (first.step.op === "replace" && !second.step);
    const old = isUnlike ? this.facts.program.priorOf(second) : undefined;
    return !old || fingerprint(valueAt(old.inputs, path)) !== fingerprint(valueAt(second.inputs, path));
  }

  private asking(twins: Twins) {
    return { ...twins, oracle: this.facts.oracle, provider: this.facts.program.providerOf(twins.second) };
  }

  private async inInputs(twins: Twins): Promise<Instability[]> {
    const judged: (Variation & Pick<Instability, "cost">)[] = [];
    const candidates = this.ownVariations(twins).filter((variation) => this.counts(twins, variation));
    for (const variation of candidates.slice(0, MAX_PATHS)) {
      const asking = this.asking(twins);
      // With no answer, a value of no known form may well be a name that the provider has made up.
      const mayBeMadeUp = variation.kind !== "clock" && variation.kind !== "order" && twins.first.step.op !== "update";
      if ((await isProvidersOwn(asking, variation)) ?? mayBeMadeUp) continue;
      judged.push({ ...variation, cost: await costOf(asking, variation) });
    }
    return [...groupBy(judged, ({ kind, cost }) => [kind === "order", cost].join()).values()].map((group) => {
      const { kind, cost } = group[0];
      const isAlike = (kind === "clock" || kind === "guid") && group.every((other) => other.kind === kind);
      return {
        ...this.about({ ...twins.second, sourcePosition: twins.first.sourcePosition, parent: twins.first.parent }),
        kind: kind === "order" ? "order" : "value",
        paths: group.map(({ path }) => path),
        cost,
        looksLike: isAlike ? kind : undefined,
      };
    });
  }

  /** The siblings that have the same values of some input in both runs, but not each its own. */
  private trading(all: readonly Twins[]): [Twins, ...Twins[]][] {
    const moves = all.flatMap((twins) => this.ownVariations(twins).map((variation) => ({ twins, ...variation })));
    const byInput = groupBy(moves, ({ twins, path }) => `${familyOf(twins.first)}\0${formatPath(path)}`);
    const trades = [...byInput.values()].filter((group) => {
      const [before, after] = [0, 1].map((run) => group.map(({ values }) => fingerprint(values[run])).sort());
      return group.some(({ kind }) => kind !== "order") && before?.join() === after?.join();
    });
    const traders = new Set(trades.flat().map(({ twins }) => twins));
    return [...groupBy(traders, ({ first }) => [familyOf(first), first.sourcePosition].join()).values()];
  }

  private async inContents(siblings: readonly [Twins, ...Twins[]]): Promise<Instability[]> {
    const [sample] = siblings;
    const traded = this.ownVariations(sample).slice(0, MAX_PATHS);
    const costs = await Promise.all(traded.map((variation) => costOf(this.asking(sample), variation)));
    const cost = (["replace", "update", undefined, "same"] as const).find((worst) => costs.includes(worst));
    const [first = sample.first, ...rest] = inNameOrder(siblings.map(({ first }) => first));
    return [{ ...this.about(first, rest), kind: "contents", paths: [], cost }];
  }

  private inNames(onlyFirst: readonly PlannedGoal[], onlySecond: readonly Goal[]): Instability[] {
    const isOfFirst = new Set<Goal>(onlyFirst);
    const families = groupBy([...inNameOrder(onlyFirst), ...inNameOrder(onlySecond)], familyOf);
    return [...families.values()].flatMap((family): Instability[] => {
      const [first, ...rest] = family;
      const other = isOfFirst.has(first) ? family.find((goal) => !isOfFirst.has(goal)) : undefined;
      const kind = other && kindOfDifference(first.name, other.name);
      // A policy is not shown all that a plan lists. So a resource with no counterpart counts only between two plans.
      if (!other && !this.facts.program.goals[0]?.step) return [];
      const mayHoldMadeUpName = family.some((goal) => this.mayUseMadeUpName(goal));
      if (kind === "other" && (this.secondRun === "update" || mayHoldMadeUpName)) return [];
      const looksLike = kind === "clock" || kind === "guid" ? kind : undefined;
      return [{ ...this.about(first, rest), kind: "names", paths: [], looksLike }];
    });
  }

  private about(first: Goal, rest: readonly Goal[] = []) {
    const above = new Set<Goal>();
    for (let goal = this.planned.get(first.parent ?? ""); goal && !above.has(goal);) {
      above.add(goal);
      goal = this.planned.get(goal.parent ?? "");
    }
    const resources = [first, ...rest] as const;
    return {
      resources,
      component: [...above].findLast(({ custom, type }) => !custom && type !== STACK_TYPE),
      isDeployed: resources.some(({ urn, alias }) => this.plan.state.get(alias ?? urn) !== undefined),
    };
  }
}
