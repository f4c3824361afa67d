// Compares what the pack said with what the engine did.
import type { TestStack } from "../../testbed/stack";
import type { Edit } from "./edit";

export type Run = Awaited<ReturnType<TestStack["preview"]>>;
export type Mode = "preview" | "update";
type Finding = Run["findings"][number];

export const BLOCKING = ["no-guarded-replace", "no-guarded-delete", "no-unverified-change", "guard-settings"];

export const namesIn = (edit: Edit) => [...new Set([...edit.before, ...edit.after].map(({ name }) => name))];

/** The resources that a finding is about, and not those that it names as causes. */
function subjectsOf({ message }: Finding) {
  const [, group] = /^The same goes for [^\n]*\n(.*)^For each in full/ms.exec(message) ?? [];
  // A group lists "type: name (approval), name (approval)"; a finding in full opens a line with "name (type".
  const subjects = group ? group.matchAll(/ ([\w-]+)(?=,| \(|$)/gm) : message.matchAll(/^([\w-]+) \([\w-]+:/gm);
  return [...subjects].map(([, name]) => name);
}

export function reported(findings: Finding[], policy: string) {
  return findings.filter((finding) => finding.policy === policy).flatMap(subjectsOf);
}

export function score(mode: Mode, edits: Edit[], { steps }: Run, findings: Finding[]) {
  // A provider holds nothing, and is never guarded. The resources that it takes along are.
  const stepped = (op: string) =>
    steps.filter((step) => step.op === op && !step.urn.includes("::pulumi:providers:")).map(({ name }) => name);
  const engine = { replaced: stepped("replace"), deleted: stepped("delete") };
  const [replaces, deletes] = [reported(findings, "no-guarded-replace"), reported(findings, "no-guarded-delete")];
  const possible = reported(findings, "possible-replace");
  const excuseOf = (name: string) => edits.find((edit) => namesIn(edit).includes(name))?.excuse ?? {};
  const without = (names: string[], others: string[]) => names.filter((name) => !others.includes(name));

  const unblocked = [...without(engine.replaced, replaces), ...without(engine.deleted, deletes)];
  const allowed = engine.replaced.filter((name) => excuseOf(name).allowed);
  const limits = unblocked.filter((name) => excuseOf(name)[mode]);
  const doubted = unblocked.filter((name) => possible.includes(name) && excuseOf(name).possible);
  const isUnaccounted = (finding: Finding) =>
    BLOCKING.includes(finding.policy) && (!finding.policy.startsWith("no-guarded") || subjectsOf(finding).length === 0);
  return {
    replaces: engine.replaced,
    deletes: engine.deleted,
    allowed,
    limits,
    possible,
    missed: without(unblocked, [...allowed, ...limits, ...doubted]),
    falseBlocks: [
      ...without(replaces, without(engine.replaced, allowed)),
      ...without(deletes, engine.deleted),
      ...findings.filter(isUnaccounted).map(({ message }) => message),
    ],
  };
}

export type Score = ReturnType<typeof score>;
