import { InputError } from "../../util/input-error";
import type { EnginePlan } from "../../model/engine-plan";
import { parseUrn, STACK_TYPE } from "../../model/urn";
import { isList, isObject, type Bag } from "../../properties/value";
import { listed, word } from "../../wording/text";
import { isStoredResource, type StoredResource } from "../state/deployment";

export interface Step {
  readonly op: string;
  readonly urn: string;
  readonly oldState?: StoredResource;
  readonly newState?: StoredResource;
  readonly diffReasons?: readonly string[];
  readonly replaceReasons?: readonly string[];
  readonly detailedDiff?: Readonly<Record<string, { readonly kind: string }>> | null;
  /** Pulumi does not write this: see `documentFromEvents`. */
  readonly isFromEvents?: boolean;
}

/** The document that `pulumi preview --json` writes. */
export interface Digest {
  readonly steps: readonly Step[];
  readonly config?: Readonly<Record<string, unknown>>;
  readonly diagnostics: readonly { readonly severity?: string; readonly message?: string; readonly urn?: string }[];
  readonly changeSummary?: Readonly<Record<string, number>>;
}

const DIGEST_KEYS = ["config", "steps", "diagnostics", "duration", "changeSummary", "maybeCorrupt"];

const NEEDS_OLD = ["same", "update", "replace", "delete", "delete-replaced"];
const NEEDS_NEW = ["same", "update", "replace", "create", "import"];
const PASSED_OVER =
  /^(create-replacement|import-replacement|read.*|refresh|discard.*|remove-pending-replace|diff|extend-parameterize)$/;

/** Whether a step can say what becomes of a resource. The others only look, forget, or repeat a `replace`. */
export const isDecisive = (op: string): boolean => NEEDS_OLD.includes(op) || NEEDS_NEW.includes(op);

export const errorsOf = ({ diagnostics }: Digest) => diagnostics.filter(({ severity }) => severity === "error");

// The engine has no error codes, so these are told apart by its words.
export const FAILED_BY_POLICY = /^error: preview failed\s*$/;
const PROTECTED_REPLACE = /^error: unable to replace resource "[^\n]*"\nas it is currently marked for protection/;
const PROTECTED_DELETE = /^error: (Preview failed: )?resource "[^\n]*" cannot be deleted\s+because it is protected/;
const PROTECTED_DEPENDENT = /^error: (Preview failed: )?unable to replace resource "[^\n]*" as part of replacing/;

const failuresOf = (digest: Digest) =>
  errorsOf(digest).filter(({ message = "" }) =>
    [FAILED_BY_POLICY, PROTECTED_REPLACE, PROTECTED_DELETE, PROTECTED_DEPENDENT].every((form) => !form.test(message)),
  );

/** A policy's block and the replace of a protected resource leave the plan whole. Any other error ends it. */
export function whatStopped(digest: Digest): EnginePlan["stoppedBy"] {
  const errors = errorsOf(digest);
  const has = (form: RegExp) => errors.some(({ message = "" }) => form.test(message));
  if (failuresOf(digest).length > 0) return "error";
  if (has(PROTECTED_DEPENDENT)) return "protected-dependent";
  if (has(PROTECTED_DELETE)) return "protected-delete";
  return !digest.changeSummary && errors.length + digest.steps.length > 0 ? "error" : undefined;
}

/** Refuses anything but the plan of an update or a destroy. Unless it `mayHaveFailed`, no error may have ended it. */
export function readDigest(document: unknown, { mayHaveFailed }: { mayHaveFailed: boolean }): Digest {
  const digest = wellFormed(document);
  if (whatStopped(digest) !== "error") refuseEdited(digest);
  else if (!mayHaveFailed) refuseFailed(digest);
  refuseRefresh(digest);
  return digest;
}

/** Pulumi leaves out what is empty, so the preview of destroying an empty stack has a duration and no more. */
function looksLikeDigest(document: Bag): boolean {
  const { steps, diagnostics, duration, changeSummary } = document;
  if ((isList(steps) && steps.length > 0) || isObject(changeSummary)) return true;
  const hasError = isList(diagnostics) && diagnostics.some((entry) => isObject(entry) && entry.severity === "error");
  return (typeof duration === "number" || hasError) && Object.keys(document).every((key) => DIGEST_KEYS.includes(key));
}

function isStep(step: unknown): step is Step {
  if (!isObject(step) || typeof step.urn !== "string" || typeof step.op !== "string") return false;
  return (
    (isDecisive(step.op) || PASSED_OVER.test(step.op)) &&
    (!NEEDS_OLD.includes(step.op) || isStoredResource(step.oldState)) &&
    (!NEEDS_NEW.includes(step.op) || isStoredResource(step.newState))
  );
}

function wellFormed(document: unknown): Digest {
  if (!isObject(document) || !looksLikeDigest(document)) {
    const guess = isObject(document) && "deployment" in document ? " It looks like a stack export." : "";
    throw new InputError(`This is not the output of pulumi preview --json.${guess}`);
  }
  const { steps = [], diagnostics = [] } = document;
  if (!Array.isArray(steps) || !Array.isArray(diagnostics) || !diagnostics.every(isObject)) {
    throw new InputError("This is not the output of pulumi preview --json: its steps or diagnostics are not lists.");
  }
  const checked = steps.map((step: unknown, position) => {
    if (isStep(step)) return step;
    throw new InputError(`Step ${position + 1} of this preview has no known op, or lacks its resource.`);
  });
  return { ...document, steps: checked, diagnostics };
}

function refuseFailed(digest: Digest): never {
  const at = listed([...new Set(failuresOf(digest).flatMap(({ urn }) => (urn ? [word(parseUrn(urn).name)] : [])))]);
  throw new InputError(
    `This preview failed${at && ` at ${at}`}, so its plan is not whole. Run it without --json to see why.`,
  );
}

function refuseEdited({ steps, changeSummary }: Digest): void {
  for (const op of ["replace", "delete"]) {
    if ((changeSummary?.[op] ?? 0) > steps.filter((step) => step.op === op).length) {
      throw new InputError(`This preview's summary counts more ${op} steps than it lists. Was the file edited?`);
    }
  }
}

/** A refresh lists what it finds gone as a delete. Any other operation has a step of its own for the stack. */
function refuseRefresh({ steps }: Digest): void {
  const opsOfStack = steps.flatMap(({ op, urn }) => (parseUrn(urn).type === STACK_TYPE ? [op] : []));
  if (opsOfStack.length > 0 && opsOfStack.every((op) => op === "refresh")) {
    throw new InputError("This is the preview of a refresh, which changes no resource. Use pulumi preview --refresh.");
  }
}
