// Compares what the pack said with what the engine did.
import type { TestStack } from "../../testbed/stack";
import { GUARDS, named, namedInTime } from "../../testbed/subjects";
import { type Edit, UNKNOWN_FROM_UPDATE } from "./edit";

export type Run = Awaited<ReturnType<TestStack["preview"]>>;
export type AskEngine = "when-unsure" | "always";
export type Mode = "preview" | "up" | "up --skip-preview";

export const namesIn = (edit: Edit) => [...new Set([...edit.before, ...edit.after].map(({ name }) => name))];

const without = (names: string[], ...others: string[][]) => names.filter((name) => !others.flat().includes(name));

/** A provider holds nothing, and is never guarded. The resources that it takes along are. */
export function stepped({ steps }: Run, op: string) {
  return steps.filter((step) => step.op === op && !step.urn.includes("::pulumi:providers:")).map(({ name }) => name);
}

/** `run` has the engine's steps as well as the findings. `preview` is the one that went before it, if any. */
export function score(askEngine: AskEngine, mode: Mode, edits: Edit[], run: Run, preview?: Run) {
  const [replaces, deletes] = [stepped(run, "replace"), stepped(run, "delete")];
  const excuseOf = (name: string) => edits.find((edit) => namesIn(edit).includes(name))?.excuse ?? {};
  const rotations = replaces.filter((name) => excuseOf(name).allowed);
  const lost = without([...replaces, ...deletes], rotations);

  const inPreview = named(preview?.findings ?? [], GUARDS);
  const accused = [...new Set([...inPreview, ...named(run.findings, GUARDS)])];
  const inTime = mode === "preview" ? accused : [...inPreview, ...namedInTime(run, GUARDS)];
  const unblocked = without(lost, inTime);

  const isDefault = askEngine === "when-unsure";
  const mayWarn = (name: string) =>
    isDefault ? excuseOf(name).possible : excuseOf(name).possible === UNKNOWN_FROM_UPDATE;
  const warned = unblocked.filter(
    (name) => mode === "preview" && mayWarn(name) && named(run.findings, ["possible-replace"]).includes(name),
  );
  const hiddenOption = unblocked.filter((name) => isDefault && excuseOf(name)[mode === "preview" ? mode : "update"]);
  const toldAfterwards = unblocked.filter((name) => isDefault && deletes.includes(name) && accused.includes(name));
  const otherBlocks = run.findings.filter(
    (finding) => finding.level === "mandatory" && named([finding], GUARDS).length === 0,
  );
  return {
    replaces,
    deletes,
    rotations,
    blocked: without(lost, unblocked),
    warned,
    hiddenOption: without(hiddenOption, warned),
    toldAfterwards,
    missed: without(unblocked, warned, hiddenOption, toldAfterwards),
    falseBlocks: [...without(accused, lost), ...otherBlocks.map(({ message }) => message)],
  };
}

export type Score = ReturnType<typeof score>;
