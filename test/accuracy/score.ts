// Reads a run of a generated stack in terms of its members' keys.
import * as subjects from "../testbed/subjects";
import { keyOf } from "./clusters";

export const keysOf = (names: string[]) => [...new Set(names.map(keyOf).filter(Boolean))];

export const named = (findings, policies) => keysOf(subjects.named(findings, policies));
export const namedInTime = (run, policies) => keysOf(subjects.namedInTime(run, policies));

export function textAbout(finding, key) {
  const about = subjects.subjectsIn(finding).filter(({ name }) => keyOf(name) === key);
  return about.map(({ text }) => `${finding.policy}: ${text.slice(0, 600)}`);
}

/** A member has more than one entry in state while a replaced copy waits to be deleted. */
export function entriesByKey(state) {
  const entries = new Map();
  for (const entry of state) {
    const key = keyOf(entry.urn.split("::").at(-1));
    if (key) entries.set(key, [...(entries.get(key) ?? []), entry]);
  }
  return entries;
}

/**
 * The members that a run replaces or deletes, given their entries in state before it. Nothing is lost with a resource
 * that was only read or is already gone, nor with one that is retained when it leaves the program, unless the cloud
 * deletes it with its `deletedWith`.
 */
export function lostIn({ steps, destroyed }, entries) {
  const managed = (name) => (entries.get(keyOf(name)) ?? []).filter((old) => !old.external && !old.pendingReplacement);
  const deletedUrns = new Set(steps.filter(({ op }) => op.startsWith("delete")).map(({ urn }) => urn));
  const goes = (old) =>
    !old.retainOnDelete || (deletedUrns.has(old.deletedWith) && managed(old.deletedWith.split("::").at(-1)).some(goes));
  const isLoss = ({ op, name }) =>
    op === "replace" ? managed(name).some((old) => !old.delete) : op.startsWith("delete") && managed(name).some(goes);
  return keysOf([...steps.filter(isLoss).map(({ name }) => name), ...destroyed]);
}

/** How many resources a run creates, updates, replaces, imports or deletes. */
export function changeCount({ steps }) {
  const changed = steps.filter(({ op }) => !["same", "refresh", "read"].includes(op));
  return new Set(changed.map(({ name }) => keyOf(name) ?? name)).size;
}

/**
 * Whether something upstream of `key` is made anew in the update. Its new outputs are known only when that has happened,
 * which is too late to stop. After an update in place there is still time to ask the provider.
 */
export function followsNewResource(key, { before, after }, { steps }) {
  const specs = [...before, ...after];
  const isNew = (other) => steps.some(({ op, name }) => (keyOf(name) ?? name) === other && op.startsWith("create"));
  const uses = ({ inputs, options, provider }, other) =>
    JSON.stringify([inputs, options, provider]).includes(`"${other}"`);
  const upstream = new Set<string>([key]);
  for (const reached of upstream) {
    const own = specs.filter((spec) => spec.key === reached);
    for (const { key: other } of specs) if (own.some((spec) => uses(spec, other))) upstream.add(other);
  }
  return [...upstream].slice(1).some(isNew);
}
