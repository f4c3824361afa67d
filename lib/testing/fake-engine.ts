// Stands in for `pulumi preview`. It makes its plan from the fake provider's answers alone, and shares no code with the
// review that then judges that plan.
import type { EnginePlan } from "../model/engine-plan";
import type { Oracle } from "../model/oracle";
import { automaticName } from "../model/physical-name";
import { NO_STEP, type EngineStep, type Goal, type PlannedGoal, type Prior } from "../model/resource";
import { State } from "../model/state";
import { isProviderType } from "../model/urn";
import { compareInputs } from "../properties/compare";
import { covers, parsePath, type Path } from "../properties/path";
import { ignoring } from "../properties/reset";
import { hasUnknown, mapBag, own, strings, UNKNOWN, type Bag } from "../properties/value";

const replaceFor = (reason: string): EngineStep => ({ ...NO_STEP, op: "replace", forcing: [[reason]] });

/** The preview of a replaced resource shows its inputs among its outputs. An automatic name is made anew. */
const echoedBy = (goal: Goal) => strings(goal.inputs).filter((text) => text !== automaticName(goal)?.value);

export class FakeEngine {
  private readonly planned = new Map<string, PlannedGoal>();
  /** The URNs in state that the program has declared so far, and those that have gone with a delete-first root. */
  private readonly declared = new Set<string>();
  private readonly deletedFirst = new Set<string>();

  /** With `hidesNewValues`, an input that a test left as it was becomes unknown if its source is replaced. */
  constructor(
    private readonly state: State,
    private readonly provider: Oracle,
    private readonly hidesNewValues: boolean,
  ) {}

  async plan(wanted: readonly Goal[], read: readonly string[]): Promise<EnginePlan> {
    const { state } = this;
    for (const given of wanted) {
      const old = state.get(given.alias ?? given.urn);
      const goal = { ...given, inputs: old && this.hidesNewValues ? this.previewedInputs(old, given) : given.inputs };
      const isNew = !old || old.external || old.pendingReplacement;
      const step: EngineStep = isNew ? { ...NO_STEP, op: "create" } : await this.stepOf(old, goal);
      const plannedOutputs = this.hidesNewValues ? undefined : () => given.outcome?.outputs;
      this.planned.set(goal.urn, { ...goal, step, plannedOutputs });
      if (old) this.declared.add(old.urn);
      if (old && step.deleteFirst && !this.deletedFirst.has(old.urn)) await this.deleteDependentsOf(old);
    }
    const goals = [...this.planned.values()];
    const dropped = state.resources.filter(({ urn }) => !this.declared.has(urn) && !read.includes(urn));
    const urnsOf = (resources: readonly { urn: string }[]) => new Set(resources.map(({ urn }) => urn));
    const listed = urnsOf([...state.resources, ...goals]);
    return { state, goals, deleted: urnsOf(dropped), listed, read: new Set(read), refreshed: new Map() };
  }

  /** The state that an update leaves, as far as it shows which resources are gone. */
  stateAfter(read: readonly string[]): State {
    const kept = this.state.resources.filter(({ urn }) => this.declared.has(urn) || read.includes(urn));
    return new State(kept.map((old) => ({ ...old, external: read.includes(old.urn) })));
  }

  private isReplaced = (urn: string | undefined) => this.planned.get(urn ?? "")?.step.op === "replace";

  private previewedInputs(old: Prior, goal: Goal): Bag {
    const inputs = mapBag(goal.inputs, (value, key) => {
      const urns = own(goal.outcome?.propertyDependencies ?? {}, key) ?? [];
      const sources = urns.filter(this.isReplaced).flatMap((urn) => this.planned.get(urn) ?? []);
      const isEchoed = sources.flatMap(echoedBy).some((text) => strings(value).includes(text));
      return sources.length > 0 && !isEchoed && compareInputs(own(old.inputs, key), value) === "equal"
        ? UNKNOWN
        : value;
    });
    return ignoring(goal.ignoreChanges, old.inputs, inputs);
  }

  private async stepOf(old: Prior, goal: Goal): Promise<EngineStep> {
    const { replaceOnChanges, replaceWith, deletedWith } = old;
    if (this.deletedFirst.has(old.urn)) return { ...NO_STEP, op: "replace", deleteFirst: true };
    const reason = await this.reasonToReplace(old, goal);
    const step = reason ? replaceFor(reason) : await this.diff(old, goal);
    const deleteFirst = step.op === "replace" && (goal.deleteBeforeReplace ?? step.deleteFirst);
    return { ...step, deleteFirst, replaceOnChanges, replaceWith, deletedWith };
  }

  private async reasonToReplace(old: Prior, goal: Goal): Promise<string | undefined> {
    if (old.taint) return "id";
    if (old.replaceWith.some(this.isReplaced)) return "replaceWith";
    if (this.isReplaced(old.deletedWith)) return "deletedWith";
    const [before, after] = [this.state.get(old.provider), this.planned.get(goal.provider ?? "")];
    if (!before || !after || after.alias === before.urn) return undefined;
    const isNew = before.urn !== after.urn || this.isReplaced(after.urn);
    return isNew && (await this.diff(before, after)).op === "replace" ? "provider" : undefined;
  }

  private async diff(old: Prior, goal: Goal): Promise<EngineStep> {
    if (!old.custom) return NO_STEP;
    if (!isProviderType(goal.type) && hasUnknown(this.planned.get(goal.provider ?? "")?.inputs))
      return { ...NO_STEP, op: "update" };
    const answer = await this.provider.diff(old, goal, undefined);
    if ("gap" in answer) throw new Error("The fake provider always answers.");
    const changed = old.hasInitErrors ? [...answer.value.changed, ["#initerror"]] : answer.value.changed;
    const isCovered = (path: Path) => old.replaceOnChanges.some((entry) => covers(parsePath(entry) ?? [entry], path));
    const forcing = answer.value.forcing.length > 0 ? answer.value.forcing : changed.filter(isCovered);
    const op = forcing.length > 0 ? "replace" : changed.length > 0 ? "update" : "same";
    return { ...NO_STEP, op, changed, forcing, deleteFirst: answer.value.deleteFirst };
  }

  private async deleteDependentsOf(root: Prior): Promise<void> {
    const gone = new Set([root.urn]);
    for (const old of this.state.downstream(root, ({ urn, custom }) => custom && !this.declared.has(urn))) {
      const isLost = (key: string) => own(old.propertyDependencies, key)?.some((urn) => gone.has(urn));
      const inputs = mapBag(old.inputs, (value, key) => (isLost(key) ? UNKNOWN : value));
      const followsOption = [old.provider, old.deletedWith].some((urn) => gone.has(urn ?? ""));
      const isForced = Object.keys(inputs).some(isLost) && (await this.diff(old, { ...old, inputs })).op === "replace";
      if (!followsOption && !old.replaceWith.includes(root.urn) && !isForced) continue;
      gone.add(old.urn);
      this.deletedFirst.add(old.urn);
    }
  }
}
