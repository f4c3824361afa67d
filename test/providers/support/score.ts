// Compares what the pack said with what the engine did.
import { type Command, verdicts } from "../../accuracy/verdicts";
import type { TestStack } from "../../testbed/stack";
import { GUARDS, named, namedInTime } from "../../testbed/subjects";
import type { Edit } from "./edit";

export type Run = Awaited<ReturnType<TestStack["preview"]>>;

export const namesIn = (edit: Edit) => [...new Set([...edit.before, ...edit.after].map(({ name }) => name))];

/** A provider holds nothing, and is never guarded. The resources that it takes along are. */
export function stepped({ steps }: Run, op: string) {
  return steps.filter((step) => step.op === op && !step.urn.includes("::pulumi:providers:")).map(({ name }) => name);
}

/** `run` has the engine's steps as well as the findings. */
export function score(command: Command, edits: Edit[], run: Run) {
  const excuseOf = (name: string) => edits.find((edit) => namesIn(edit).includes(name))?.excuse ?? {};
  const destroyed = [...stepped(run, "replace"), ...stepped(run, "delete")];
  const rotations = destroyed.filter((name) => excuseOf(name).allowed);
  const accused = named(run.findings, GUARDS);
  const possible = named(run.findings, ["possible-replace"]).filter((name) => excuseOf(name).possible);
  const { atRisk, blocked, warned, lost, wronglyBlocked } = verdicts({
    atRisk: destroyed.filter((name) => !rotations.includes(name)),
    stopped: command === "preview" ? accused : namedInTime(run, GUARDS),
    accused,
    warned: command === "preview" ? possible : [],
    unsettled: [],
  });
  const otherBlocks = run.findings
    .filter((finding) => finding.level === "mandatory" && named([finding], GUARDS).length === 0)
    .map(({ message }) => message);
  return { rotations, atRisk, blocked, warned, lost, wronglyBlocked: [...wronglyBlocked, ...otherBlocks] };
}
