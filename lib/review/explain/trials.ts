import { cached } from "../../util/memo";
import type { Effect, InputEffect } from "../../model/explanation";
import type { Answer, Gap, Oracle } from "../../model/oracle";
import { asGoal, type Prior } from "../../model/resource";
import type { InputTypes } from "../../properties/input-types";
import { covers, overlaps, parsePath, valueAt, type Path } from "../../properties/path";
import { filterBag, type Bag } from "../../properties/value";
import { askProvider, type ProviderStep } from "../provider-step";
import type { Input } from "./inputs";
import { setting, trialEdits, type TrialEdit } from "./trial-edits";

export interface Providers {
  oracle(): Oracle;
  /** The inputs with the provider's defaults filled in. Undefined if it finds them invalid. */
  check(old: Prior, inputs: Bag, provider: Prior | undefined): Promise<Answer<Bag | undefined>>;
  /** Makes `oracle` give one that starts its providers anew. */
  restartProviders(): void;
}

/** Ends an explanation: the provider can answer nothing more. */
export class ProviderLost extends Error {
  constructor(readonly gap: Gap) {
    super();
  }
}

export function valueOf<T>(answer: Answer<T>): T {
  if ("gap" in answer) throw new ProviderLost(answer.gap);
  return answer.value;
}

const entriesWhere = (entries: readonly string[], test: (entry: Path) => boolean) =>
  entries.filter((entry) => {
    const path = parsePath(entry);
    return path !== undefined && test(path);
  });

/**
 * `forward` edits the new inputs. A provider may refuse those, as DynamoDB does a key that no attribute declares.
 * `backward` edits the old state instead, and asks about the way back to the real inputs, which are valid.
 * `unknown` is forward, to a value that is not known yet.
 */
type Way = "forward" | "backward" | "unknown";

/** The Terraform bridge's record of how the outputs map to its own state. It refuses outputs that no longer fit it. */
const RAW_STATE_DELTA = "__pulumi_raw_state_delta";

/** Stands for the provider's `Check` among the attempts that have crashed it. */
const CHECK = "check";

/** Puts edits of one resource to its provider, one at a time, so that a crash is known to come from the edit in hand. */
export class Trials {
  private readonly baselines = new Map<string, Promise<Answer<ProviderStep>>>();
  /** The top-level inputs that have crashed the provider, with the way. A start is too slow to risk one for each field below them. */
  private readonly crashing = new Set<string>();

  constructor(
    private readonly providers: Providers,
    private readonly old: Prior,
    private readonly provider: Prior | undefined,
  ) {}

  unedited(ignoreChanges: readonly string[]): Promise<Answer<ProviderStep>> {
    const ask = () => this.ask(this.old, this.old.inputs, ignoreChanges);
    return cached(this.baselines, JSON.stringify(ignoreChanges), ask);
  }

  async effectOf(input: Input, types: InputTypes): Promise<InputEffect> {
    const { path, scope } = input;
    const edits = trialEdits(this.old, input, types);
    const stepsFor = async (list: readonly (TrialEdit | undefined)[], way: Way) => {
      const found = [];
      for (const edit of list) found.push(edit && (await this.stepFor(edit, path, way)));
      return found.filter((step) => step !== undefined);
    };
    const known = await stepsFor(edits.known, "forward");
    if (known.length < edits.known.length && known.every(({ op }) => op === "same")) {
      // No change on the way back proves nothing: a provider keeps what the cloud filled in for an input that is not set.
      known.push(...(await stepsFor(edits.known, "backward")).filter(({ op }) => op !== "same"));
    }
    const [leftOut] = await stepsFor([await this.leavingOut(input)], "forward");
    const valued = [...known, ...(await stepsFor([edits.unknown], "unknown"))];
    const steps = leftOut ? [...valued, leftOut] : valued;
    const [reordered] = await stepsFor([edits.reordered], "forward");

    const replaces = steps.filter(({ op }) => op === "replace");
    // Some providers put off their verdict on an unknown value, so only a known one shows that an edit can be in place.
    const canUpdate = known.some(({ op }) => op === "update");
    let effect: Effect = valued.length > 0 ? "in-place" : "not-known";
    if (replaces.length > 0) effect = canUpdate ? "depends-on-value" : "replaces";
    const alsoReplaces = async (edit: TrialEdit | undefined) =>
      replaces.length > 0 && (await stepsFor([edit], "forward"))[0]?.op === "replace";
    const ignored = this.old.ignoreChanges.map(parsePath).filter((entry) => entry !== undefined);
    return {
      path,
      effect,
      isSet: input.isSet && !input.isDefaulted,
      scope,
      deleteFirst: replaces.some(({ deleteFirst }) => deleteFirst),
      byOption: replaces.length > 0 && replaces.every(({ byOption }) => byOption) && (await this.isOwnOption(path)),
      isIgnored: ignored.some((entry) => covers(entry, path)),
      ignoredParts: scope === "members" ? [] : ignored.filter((entry) => overlaps(entry, path) && !covers(entry, path)),
      unlessLeftOut: effect === "replaces" && leftOut !== undefined && leftOut.op !== "replace",
      evenIfSpeltOut: await alsoReplaces(edits.speltOut),
      evenIfMadeSecret: await alsoReplaces(edits.madeSecret),
      isUnnoticed: valued.length > 0 && steps.every(({ op }) => op === "same"),
      isUnordered: reordered?.op === "same" && steps.some(({ op }) => op !== "same"),
    };
  }

  /** Takes an input out of the program. The provider's Check may put a default or the old name in its place. */
  private async leavingOut({ places: [place], isSet, isDefaulted, isOptional, scope }: Input) {
    if (!place || !isSet || isDefaulted || !isOptional || scope === "members") return undefined;
    const removal = setting(place, undefined);
    if (this.crashing.has(CHECK)) return removal;
    const checked = await this.providers.check(this.old, removal(this.old.inputs), this.provider);
    if ("value" in checked) return checked.value && setting(place, valueAt(checked.value, place));
    if (checked.gap.why === "crashed") this.crashing.add(CHECK);
    this.recoverFrom(checked.gap);
    return removal;
  }

  /** What an edit at `path` adds to the step that the provider plans anyway. Undefined if it gives no answer. */
  private async stepFor(edit: TrialEdit, path: Path, way: Way): Promise<ProviderStep | undefined> {
    const attempt = `${way} ${path[0] ?? ""}`;
    if (this.crashing.has(attempt)) return undefined;
    const { old } = this;
    const lifted = entriesWhere(old.ignoreChanges, (entry) => overlaps(entry, path));
    const ignoreChanges = old.ignoreChanges.filter((entry) => !lifted.includes(entry));
    const before = valueOf(await this.unedited(ignoreChanges));
    const editedState = () => {
      const outputs = filterBag(old.outputs, (key) => key !== RAW_STATE_DELTA);
      return { ...old, inputs: edit(old.inputs), outputs: edit(outputs) };
    };
    const answer = await (way === "backward"
      ? this.ask(editedState(), old.inputs, ignoreChanges)
      : this.ask(old, edit(old.inputs), ignoreChanges));
    if ("value" in answer) return beyond(before, answer.value, path);

    if (answer.gap.why === "crashed") this.crashing.add(attempt);
    this.recoverFrom(answer.gap);
    return undefined;
  }

  /** Made-up inputs may be invalid, so the provider may refuse them or crash. Any other failure is final. */
  private recoverFrom(gap: Gap): void {
    if (gap.why === "crashed") this.providers.restartProviders();
    else if (gap.why !== "refused") throw new ProviderLost(gap);
  }

  private ask(old: Prior, inputs: Bag, ignoreChanges: readonly string[]): Promise<Answer<ProviderStep>> {
    return askProvider(this.providers.oracle(), old, { ...asGoal(old), inputs, ignoreChanges }, this.provider);
  }

  /** SDKs copy the schema's `replaceOnChanges` into the option, and those hold for every resource of the type. */
  private async isOwnOption(path: Path): Promise<boolean> {
    const schema = valueOf(await this.providers.oracle().schema(this.old.type, this.provider));
    return entriesWhere(schema?.replaceOnChanges ?? [], (entry) => overlaps(entry, path)).length === 0;
  }
}

/** The step for an edit at `path`, less what the provider wants with no edit at all, as after drift. */
function beyond(unedited: ProviderStep, step: ProviderStep, path: Path): ProviderStep {
  if (unedited.op === "same" || step.op === "same") return step;
  const isNew = (paths: readonly Path[], earlier: readonly Path[]) =>
    paths.some((found) => overlaps(path, found) || !earlier.some((other) => overlaps(other, found)));
  if (step.op === "replace" && isNew(step.forcing, unedited.forcing)) return step;
  return { ...step, op: step.changed.length === 0 || isNew(step.changed, unedited.changed) ? "update" : "same" };
}
