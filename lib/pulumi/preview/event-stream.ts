// `pulumi preview --json` crashes on a resource whose `replacementTrigger` is secret. Its stream of events does not, but
// says less about options, so it is used for such a stack alone.
import type { EngineEvent } from "@pulumi/pulumi/automation";
import type { State } from "../../model/state";
import { withoutWarnings } from "../json-file";
import { documentFromEvents } from "./events";

/** Makes `--json` print one event on each line. */
export const STREAMING_VARIABLE = "PULUMI_ENABLE_STREAMING_JSON_PREVIEW";

const GO_PANIC = 2;

interface Printed {
  readonly code: number | undefined;
  readonly output: Buffer | string;
}

export const needsEventStream = ({ resources, leftOver }: State): boolean =>
  [...resources, ...leftOver].some(({ hasSecretTrigger }) => hasSecretTrigger);

/** State does not warn of a trigger that the program has only now made secret. */
export const hasCrashed = ({ code, output }: Printed): boolean => code === GO_PANIC && !output.includes("{");

/** Throws if a line is not JSON. */
export function documentFromStream(output: string): object {
  const lines = withoutWarnings(output).trim().split("\n");
  return documentFromEvents(lines.map((line) => JSON.parse(line) as EngineEvent));
}
