import { groupBy } from "../collections";
import { InputError } from "../input-error";
import { asGoal, type Goal, type Prior, type RecordedStep } from "../plan/resource";
import { State } from "../plan/state";
import { formatUrn, parseUrn, STACK_TYPE } from "../plan/urn";
import { isList, isObject, mapChildren, SEALED, type Bag, type Value } from "../properties/value";
import { listed, word } from "../wording/text";
import { mostPrecise } from "./providers/verdict";
import { isStoredResource, priorFrom, type StoredResource } from "./state/deployment";

interface Step {
  readonly op: string;
  readonly urn: string;
  readonly oldState?: StoredResource;
  readonly newState?: StoredResource;
  readonly diffReasons?: readonly string[];
  readonly replaceReasons?: readonly string[];
  readonly detailedDiff?: Readonly<Record<string, { readonly kind: string }>> | null;
}

interface Digest {
  readonly steps?: readonly Step[];
  readonly config?: Readonly<Record<string, unknown>>;
  readonly diagnostics?: readonly { readonly severity?: string; readonly message?: string; readonly urn?: string }[];
  readonly changeSummary?: Readonly<Record<string, number>>;
}

/** What `pulumi preview --json` recorded. */
export interface SavedPreview {
  readonly state: State;
  readonly goals: readonly Goal[];
  /** By URN, what a refresh in the same run made of the resources in `state`. */
  readonly refreshed: ReadonlyMap<string, Prior>;
  readonly stackConfig: Readonly<Record<string, unknown>>;
  /** Unchanged resources are left out. */
  readonly partial: boolean;
  /** A policy pack failed it. The plan is whole all the same. */
  readonly failedByPolicy: boolean;
  /** A resource that left the program, and goes with a delete-first root, would not be in it. */
  readonly mayHideDeletes: boolean;
  /** A component further up than a parent is known by its type only. */
  readonly hidesAncestors: boolean;
  /** It lacks the creation times that the pack makes approval ids from. */
  readonly hasOwnIds: boolean;
}

const NEEDS_OLD = ["same", "update", "replace", "delete", "delete-replaced"];
const NEEDS_NEW = ["same", "update", "replace", "create", "import"];
const PASSED_OVER = /^(create-replacement|import-replacement|read.*|refresh|discard.*|remove-pending-replace|diff)$/;

export function readSavedPreview(document: unknown): SavedPreview {
  const { steps = [], config = {}, diagnostics = [], changeSummary } = checked(document);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const failures = errors.filter(({ message }) => message?.trim() !== "error: preview failed");
  if (failures.length > 0 || (!changeSummary && (errors.length > 0 || steps.length > 0))) {
    const at = listed([...new Set(failures.flatMap(({ urn }) => (urn ? [word(parseUrn(urn).name)] : [])))]);
    throw new InputError(
      `This preview failed${at && ` at ${at}`}, so its plan is not whole. Run pulumi preview to see why.`,
    );
  }
  for (const op of ["replace", "delete"]) {
    if ((changeSummary?.[op] ?? 0) > steps.filter((step) => step.op === op).length) {
      throw new InputError(`This preview's summary counts more ${op} steps than it lists. Was the file edited?`);
    }
  }

  // A refresh lists what it finds gone as a delete. Any other operation has a step of its own for the stack.
  const opsOfStack = steps.flatMap(({ op, urn }) => (parseUrn(urn).type === STACK_TYPE ? [op] : []));
  if (opsOfStack.length > 0 && opsOfStack.every((op) => op === "refresh")) {
    throw new InputError("This is the preview of a refresh, which changes no resource. Use pulumi preview --refresh.");
  }

  const showsParts = steps.some(({ op }) => op === "create-replacement");
  const deletedFirst = new Set(steps.flatMap(({ op, urn }) => (op === "delete-replaced" ? [urn] : [])));
  const unrefreshed = new Map(steps.flatMap(({ op, urn, oldState }) => (op === "refresh" ? [[urn, oldState]] : [])));
  const refreshed = new Map<string, Prior>();
  const priors: Prior[] = [];
  const goals: Goal[] = [];
  let sweeping = false;
  for (const step of logicalSteps(steps)) {
    const { op, oldState, newState } = step;
    const recorded = recordedStep(step);
    // The engine marks a resource as pending when it plans to delete it first. One that was pending before is gone.
    const hasReason =
      recorded.forcing.length > 0 ||
      JSON.stringify(oldState?.replacementTrigger) !== JSON.stringify(newState?.replacementTrigger);
    sweeping ||= recorded.deleteFirst && hasReason;
    const isGone = recorded.deleteFirst && (showsParts ? !deletedFirst.has(step.urn) : !sweeping);
    if (oldState && op !== "create") {
      const current = { ...resourceFrom(oldState), pendingReplacement: isGone };
      const stored = unrefreshed.get(current.urn);
      const { inputs, outputs } = isStoredResource(stored) ? resourceFrom(stored) : current;
      if (stored) refreshed.set(current.urn, current);
      priors.push({ ...current, inputs, outputs });
    }
    if (newState && !newState.external && !op.startsWith("delete")) {
      const next = resourceFrom(newState);
      const outcome = { ...next, outputs: newState.outputs && next.outputs };
      goals.push({ ...asGoal(next), alias: oldState?.urn, step: recorded, outcome });
    }
  }

  const parents = unlistedAncestors([...priors, ...goals]);
  return {
    state: new State([...parents, ...priors]),
    goals: [...parents.map(asGoal), ...goals],
    refreshed,
    stackConfig: config,
    partial: (changeSummary?.same ?? 0) > steps.filter(({ op }) => op === "same").length,
    failedByPolicy: errors.length > 0,
    mayHideDeletes: sweeping && !showsParts,
    hasOwnIds: steps.some(({ oldState }) => hasLostItsTime(oldState)),
    hidesAncestors: parents.some(({ name }) => name === ""),
  };
}

const DIGEST_KEYS = ["config", "steps", "diagnostics", "duration", "changeSummary", "maybeCorrupt"];

/** Pulumi leaves out what is empty, so the preview of destroying an empty stack has a duration and no more. */
function looksLikeDigest(document: Bag): boolean {
  const { steps, diagnostics, duration, changeSummary } = document;
  if ((isList(steps) && steps.length > 0) || isObject(changeSummary)) return true;
  const hasError = isList(diagnostics) && diagnostics.some((entry) => isObject(entry) && entry.severity === "error");
  return (typeof duration === "number" || hasError) && Object.keys(document).every((key) => DIGEST_KEYS.includes(key));
}

function checked(document: unknown): Digest {
  if (!isObject(document) || !looksLikeDigest(document)) {
    const guess = isObject(document) && "deployment" in document ? " It looks like a stack export." : "";
    throw new InputError(`This is not the output of pulumi preview --json.${guess}`);
  }
  const { steps = [], diagnostics = [] } = document;
  if (!Array.isArray(steps) || !Array.isArray(diagnostics) || !diagnostics.every(isObject)) {
    throw new InputError("This is not the output of pulumi preview --json: its steps or diagnostics are not lists.");
  }
  steps.forEach((step: unknown, position) => {
    const op = isObject(step) && typeof step.urn === "string" && typeof step.op === "string" ? step.op : "";
    const isWhole = (ops: readonly string[], side: string) =>
      !ops.includes(op) || (isObject(step) && isStoredResource(step[side]));
    const isKnown = [...NEEDS_OLD, ...NEEDS_NEW].includes(op) || PASSED_OVER.test(op);
    if (!isKnown || !isWhole(NEEDS_OLD, "oldState") || !isWhole(NEEDS_NEW, "newState")) {
      throw new InputError(`Step ${position + 1} of this preview has no known op, or lacks its resource.`);
    }
  });
  return document;
}

/** One step for each resource: the last, since a refresh may come before it. */
function logicalSteps(steps: readonly Step[]): Step[] {
  const survivors = new Set(steps.flatMap(({ op, urn, oldState }) => (op === "replace" ? [urn, oldState?.urn] : [])));
  const isLogical = ({ op, urn, oldState }: Step) =>
    op === "delete-replaced" ? !survivors.has(urn) && !oldState?.delete : !PASSED_OVER.test(op);
  const last = new Set([...groupBy(steps.filter(isLogical), ({ urn }) => urn).values()].map((all) => all.at(-1)));
  return steps.filter((step) => last.has(step));
}

function recordedStep({ op, oldState, diffReasons, replaceReasons, detailedDiff }: Step): RecordedStep {
  const detailed = Object.entries(detailedDiff ?? {});
  const replacing = detailed.filter(([, { kind }]) => kind.endsWith("replace"));
  return {
    op: op === "update" || op === "replace" ? op : "same",
    changed: mostPrecise(
      detailed.map(([key]) => key),
      diffReasons ?? [],
    ),
    forcing: mostPrecise(
      replacing.map(([key]) => key),
      replaceReasons ?? [],
    ),
    deleteFirst: op === "replace" && oldState?.pendingReplacement === true,
  };
}

/** Older CLIs write Go's zero time into a preview, whatever state holds. */
const hasLostItsTime = (stored: StoredResource | undefined) => stored?.created?.startsWith("0001-") === true;

function resourceFrom(stored: StoredResource): Prior {
  const seal = (value: Value): Value => (value === "[secret]" ? SEALED : mapChildren(value, seal));
  const prior = priorFrom(hasLostItsTime(stored) ? { ...stored, created: undefined } : stored);
  return { ...prior, inputs: seal(prior.inputs) as Bag, outputs: seal(prior.outputs) as Bag };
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
