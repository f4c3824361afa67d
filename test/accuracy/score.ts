// Compares what the pack said in a run with what the engine did without it. Each resource is counted for itself.
import * as subjects from "../testbed/subjects";
import { keyOf } from "./clusters";

const keysOf = (names) => new Set(names.map(keyOf).filter(Boolean));

export const named = (findings, policies) => keysOf(subjects.named(findings, policies));
export const namedInTime = (run, policies) => keysOf(subjects.namedInTime(run, policies));

export function textAbout(finding, key) {
  const about = subjects.subjectsIn(finding).filter(({ name }) => keyOf(name) === key);
  return about.map(({ text }) => `${finding.policy}: ${text.slice(0, 600)}`);
}

/** A member has more than one entry in state while a replaced copy waits to be deleted. */
export const entriesOf = (key, state) => state.filter(({ urn }) => keyOf(urn.split("::").at(-1)) === key);

/**
 * The members that a run replaces or deletes, given the state before it. Nothing is lost with a resource that was only
 * read or is already gone, nor with one that is retained when it leaves the program.
 */
export function lostIn({ steps, destroyed }, state) {
  const isManaged = ({ external, pendingReplacement }) => !external && !pendingReplacement;
  const isLoss = ({ op, name }) =>
    op === "replace"
      ? entriesOf(keyOf(name), state).some((old) => isManaged(old) && !old.delete)
      : op.startsWith("delete") && entriesOf(keyOf(name), state).some((old) => isManaged(old) && !old.retainOnDelete);
  return new Set([...steps.filter(isLoss).map(({ name }) => name), ...destroyed].map(keyOf).filter(Boolean));
}

const HIDDEN_OPTIONS = {
  trigger: "a changed replacementTrigger",
  newOption: "a new replaceOnChanges",
  importOther: "a changed import id",
  importRespelt: "a changed import id",
};

/** A preview of such a resource shows the same outputs for a replace as for an update. */
const showsNoTrace = ({ type }, edit) => /^legacy:|Echo$|Forgetful$/.test(type) || edit === "importRespelt";

/**
 * The documented reason why the default settings can miss `key`, if there is one. It must lie in the resource itself, or
 * in an upstream one whose replace takes it along with no step of its own that a policy could stop.
 */
export function kindOfMiss(key, { before, edits }, truth, hadPreview) {
  const specOf = (key) => before.find((spec) => spec.key === key);
  const hidden = (key) =>
    !hadPreview || showsNoTrace(specOf(key), edits[key]) ? HIDDEN_OPTIONS[edits[key]] : undefined;
  if (hidden(key)) return hidden(key);
  if (!hadPreview && ["remove", "rename", "getOther"].includes(edits[key]) && !isSwept(key, truth)) {
    return "a delete, with no preview";
  }
  const upstreamOf = (key) =>
    before.filter(
      (other) =>
        other.key !== key && JSON.stringify([specOf(key).inputs, specOf(key).options]).includes(`"${other.key}"`),
    );
  const isBelowHidden = (key) => upstreamOf(key).some((other) => hidden(other.key) || isBelowHidden(other.key));
  const { replaceWith, deletedWith } = specOf(key).options;
  const hasNoOwnDiff = isSwept(key, truth) || replaceWith || deletedWith;
  return hasNoOwnDiff && isBelowHidden(key) ? "taken along by an upstream resource with such an option" : undefined;
}

/** It was deleted ahead of a delete-first replace, and not in the deletes that end an update. */
function isSwept(key, { steps }) {
  return steps.find(({ op, name }) => keyOf(name) === key && op !== "refresh")?.op === "delete-replaced";
}
