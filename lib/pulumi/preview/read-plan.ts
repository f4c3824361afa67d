import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../util/collections";
import {
  asGoal,
  NO_STEP,
  type EngineStep,
  type Goal,
  type Outcome,
  type PlannedGoal,
  type Prior,
} from "../../model/resource";
import { State } from "../../model/state";
import { formatUrn, parseUrn, STACK_TYPE } from "../../model/urn";
import { contains, hasUnknown, mapChildren, SEALED, strings, type Bag, type Value } from "../../properties/value";
import type { EnginePlan } from "../../model/engine-plan";
import { errorsOf, isDecisive, readDigest, whatStopped, type Step } from "./digest";
import { mostPrecise } from "../providers/diff-response";
import { isStoredResource, priorFrom, type StoredResource } from "../state/deployment";
import { shareRepeatedInputs } from "../state/repeated-inputs";

/** What `pulumi preview --json` recorded. */
export interface SavedPreview extends EnginePlan {
  readonly stackConfig: Readonly<Record<string, unknown>>;
  /** It was saved without `--show-sames`, so unchanged resources are left out. */
  readonly partial: boolean;
  /** A policy pack or `protect` failed it. */
  readonly failed: boolean;
  /** A resource that left the program, and goes with a delete-first root, would not be in it. */
  readonly mayHideDeletes: boolean;
  /** A component further up than a parent is known by its type only. */
  readonly hidesAncestors: boolean;
  /** It lacks the creation times that the pack makes approval ids from. */
  readonly hasOwnIds: boolean;
}

export function readSavedPreview(document: unknown, { mayHaveFailed = false } = {}): SavedPreview {
  const digest = readDigest(document, { mayHaveFailed });
  const { config = {}, changeSummary } = digest;
  const stoppedBy = whatStopped(digest);
  const steps = withImportsAsReplaces(digest.steps.filter((step) => !deletesOldCopy(step)));
  const showsReplacementSteps = steps.some(({ op }) => op === "create-replacement");
  const deletedFirst = new Set(steps.flatMap(({ op, urn }) => (op === "delete-replaced" ? [urn] : [])));
  // Steps run in parallel, so what goes with a delete-first root may be listed before it.
  const hasDeleteFirstRoot = steps.some(isDeleteFirstRoot);
  // The engine marks a resource as pending when it plans to delete it first. One that was pending before is gone.
  const isGone = ({ pendingReplacement, urn }: Prior) =>
    pendingReplacement && (showsReplacementSteps ? !deletedFirst.has(urn) : !hasDeleteFirstRoot);

  const unrefreshed = new Map(steps.flatMap(({ op, urn, oldState }) => (op === "refresh" ? [[urn, oldState]] : [])));
  // What a refresh finds gone has no old side in any later step, so it keeps this entry.
  const refreshed = new Map<string, Prior | undefined>(
    stoppedBy ? [] : [...unrefreshed.keys()].map((urn) => [urn, undefined]),
  );
  const imported = new Set(steps.filter(isFirstImport).map(({ urn }) => urn));
  const priors: Prior[] = [];
  const goals: PlannedGoal[] = [];
  const deleted = new Set<string>();
  // If the program did not finish, what has gone with a delete-first root may yet have been declared again.
  const isUndecided = ({ op }: Step) => op === "delete-replaced" && stoppedBy === "error";
  const decided = logicalSteps(steps).filter((step) => !isUndecided(step));
  const reached = [...decided, ...steps.filter(({ op }) => op.startsWith("read"))];
  for (const step of decided) {
    const { op, oldState, newState } = step;
    if (oldState && op !== "create") {
      const old = resourceFrom(oldState);
      const current = { ...old, pendingReplacement: op === "replace" && isGone(old) };
      const stored = unrefreshed.get(current.urn);
      const { inputs, outputs } = isStoredResource(stored) ? resourceFrom(stored) : current;
      if (stored) refreshed.set(current.urn, current);
      // An import is dated anew in each run, and an approval must stay the same from the preview to the update.
      const ifImported = imported.has(current.urn) &&
        !current.external && { isBeingImported: true, created: undefined };
      priors.push({ ...current, inputs, outputs, ...ifImported });
    }
    const vanished = op === "create" ? unrefreshed.get(step.urn) : undefined;
    if (isStoredResource(vanished)) priors.push(resourceFrom(vanished));
    if (newState && !newState.external && !op.startsWith("delete")) {
      const next = withSharedInputs(resourceFrom(newState));
      const outcome = {
        ...next,
        outputs: newState.outputs && next.outputs,
        ...(step.isFromEvents && asInEvents(newState)),
      };
      const plannedOutputs = () => outcome.outputs;
      goals.push({ ...asGoal(next), alias: oldState?.urn, step: engineStep(step), outcome, plannedOutputs });
    } else if (oldState) deleted.add(oldState.urn);
  }

  const parents = unlistedAncestors([...priors, ...goals]);
  return {
    state: new State([...parents, ...priors], leftOverIn(digest.steps)),
    goals: [...parents.map((old) => ({ ...asGoal(old), step: NO_STEP })), ...goals],
    deleted,
    read: new Set(steps.flatMap(({ op, urn }) => (op === "read" ? [urn] : []))),
    listed: new Set(reached.flatMap(({ urn, oldState }) => [urn, oldState?.urn ?? urn])),
    refreshed,
    // Every update has a step that keeps or creates the Stack resource.
    isDestroy: goals.length === 0 || [...deleted].some((urn) => parseUrn(urn).type === STACK_TYPE),
    stoppedBy,
    stackConfig: config,
    partial: (changeSummary?.same ?? 0) > steps.filter(({ op }) => op === "same").length,
    failed: errorsOf(digest).length > 0,
    mayHideDeletes: hasDeleteFirstRoot && !showsReplacementSteps,
    hasOwnIds: steps.some(({ oldState }) => hasLostItsTime(oldState)),
    hidesAncestors: parents.some(({ name }) => name === ""),
  };
}

/** In an event a real secret is an object, so "[secret]" in a text stands for something that was blanked out. */
function asInEvents(stored: StoredResource): Pick<Outcome, "isFromEvents" | "censoredInputs"> {
  const { inputs } = priorFrom(stored);
  const isCensored = (key: string) => strings(inputs[key]).some((text) => text.includes("[secret]"));
  return { isFromEvents: true, censoredInputs: Object.keys(inputs).filter(isCensored) };
}

/** The import of a resource that the stack did not manage before: it is new, or was only read. */
const isFirstImport = ({ op, oldState }: Step) =>
  op === "import" || (op === "import-replacement" && oldState?.external);

const deletesOldCopy = ({ op, oldState }: Step) => op.startsWith("delete") && oldState?.delete === true;

/** The copies marked for deletion that no replace in this plan has marked: an earlier update left them. */
function leftOverIn(steps: readonly Step[]): Prior[] {
  const identityOf = ({ oldState }: Step) => `${oldState?.urn ?? ""}\0${oldState?.id ?? ""}`;
  const replacedNow = new Set(steps.filter(({ op }) => op === "replace").map(identityOf));
  return steps.flatMap((step) =>
    step.oldState && deletesOldCopy(step) && !replacedNow.has(identityOf(step)) ? [resourceFrom(step.oldState)] : [],
  );
}

/** A resource that is deleted along with a root, and then imported, has no `replace` step. */
function withImportsAsReplaces(steps: readonly Step[]): Step[] {
  const deletedFirst = new Map(
    steps.flatMap(({ op, urn, oldState }) => (op === "delete-replaced" ? [[urn, oldState]] : [])),
  );
  return steps.map((step) => {
    const old = step.op === "import" ? deletedFirst.get(step.urn) : undefined;
    return old ? { ...step, op: "replace", oldState: { ...old, pendingReplacement: true } } : step;
  });
}

/**
 * One step for each resource. What destroys it outweighs what follows: the update of an import that took its place, or
 * the `same` with which a targeted run carries over an entry that a delete-first root has taken along.
 */
function logicalSteps(steps: readonly Step[]): Step[] {
  const survivors = new Set(steps.flatMap(({ op, oldState }) => (op === "replace" ? [oldState?.urn] : [])));
  const isLogical = ({ op, urn }: Step) => (op === "delete-replaced" ? !survivors.has(urn) : isDecisive(op));
  const byUrn = groupBy(steps.filter(isLogical), ({ urn }) => urn);
  const destroys = ({ op, oldState }: Step) => (op === "replace" || op === "delete-replaced") && !oldState?.external;
  const chosen = new Set([...byUrn.values()].map((all) => all.find(destroys) ?? all.at(-1)));
  return steps.filter((step) => chosen.has(step));
}

function isDeleteFirstRoot(step: Step): boolean {
  const { deleteFirst, forcing, option } = engineStep(step);
  return deleteFirst && (forcing.length > 0 || option === "trigger");
}

/** The tests of `continueStepsFromRefresh` and `shouldTriggerReplace` in the engine. */
function forcingOption({ oldState, newState }: Step): EngineStep["option"] {
  if (newState?.importID && newState.importID !== (oldState?.importID || oldState?.id)) return "import";
  const triggers = [oldState, newState].map((side) => side?.replacementTrigger ?? null);
  return triggers.includes(null) || isDeepStrictEqual(triggers[0], triggers[1]) ? undefined : "trigger";
}

function engineStep(step: Step): EngineStep {
  const { op, oldState, newState, diffReasons, replaceReasons, detailedDiff } = step;
  const detailed = Object.entries(detailedDiff ?? {});
  const replacing = detailed.filter(([, { kind }]) => kind.endsWith("replace"));
  return {
    op: op === "update" || op === "replace" || op === "create" ? op : "same",
    changed: mostPrecise(
      detailed.map(([key]) => key),
      diffReasons ?? [],
    ),
    forcing: mostPrecise(
      replacing.map(([key]) => key),
      replaceReasons ?? [],
    ),
    deleteFirst: op === "replace" && oldState?.pendingReplacement === true,
    option: op === "replace" ? forcingOption(step) : undefined,
    isTriggerUnknown: hasUnknown(newState?.replacementTrigger ?? null),
    replaceOnChanges: newState?.replaceOnChanges ?? [],
    replaceWith: newState?.replaceWith ?? [],
    deletedWith: newState?.deletedWith,
  };
}

/** Older CLIs write Go's zero time into a preview, whatever state holds. */
const hasLostItsTime = (stored: StoredResource | undefined) => stored?.created?.startsWith("0001-") === true;

const isMask = (value: Value) => value === "[secret]";

/** A value with no secret is not copied. A plan holds each resource four times, so copies would double its memory. */
const seal = (value: Value): Value =>
  isMask(value) ? SEALED : contains(value, isMask) ? mapChildren(value, seal) : value;

function resourceFrom(stored: StoredResource): Prior {
  const prior = priorFrom(hasLostItsTime(stored) ? { ...stored, created: undefined, modified: undefined } : stored);
  return { ...prior, inputs: seal(prior.inputs) as Bag, outputs: seal(prior.outputs) as Bag };
}

/** The document may be the caller's own, so its outputs are not edited. */
function withSharedInputs(resource: Prior): Prior {
  const copy = { ...resource, outputs: { ...resource.outputs } };
  shareRepeatedInputs(copy);
  return copy;
}

/** An unchanged parent has no step, and selectors still need it. Its URN gives the types of those above it. */
function unlistedAncestors(resources: readonly (Prior | Goal)[]): Prior[] {
  const listedUrns = new Set(resources.map(({ urn }) => urn));
  const urns = new Set(resources.flatMap(({ parent }) => (parent && !listedUrns.has(parent) ? [parent] : [])));
  const ancestors: Prior[] = [];
  for (const urn of urns) {
    const { type, parentType, ...place } = parseUrn(urn);
    const parent = parentType ? formatUrn({ ...place, parentType: "", type: parentType, name: "" }) : undefined;
    if (parent) urns.add(parent);
    ancestors.push(priorFrom({ urn, type, parent }));
  }
  return ancestors;
}
