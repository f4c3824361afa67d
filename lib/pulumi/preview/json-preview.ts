// The one way in which a preview is run for its plan: by the pack, and by the commands.
//
// `pulumi preview --json` crashes on a resource whose `replacementTrigger` is secret. Its stream of events does not, but
// says less about options, so it is used for such a stack alone.
import type { EngineEvent } from "@pulumi/pulumi/automation";
import type { State } from "../../model/state";
import type { Ended, Stopped } from "../host/child";
import { parsePrinted, withoutWarnings } from "../json-file";
import { documentFromEvents } from "./events";

/** Makes `--json` print one event on each line. */
const STREAMING_VARIABLE = "PULUMI_ENABLE_STREAMING_JSON_PREVIEW";

const GO_PANIC = 2;

interface JsonPreview extends Ended {
  /** Throws an InputError if Pulumi printed no plan. */
  readonly readDocument: () => unknown;
}

/** `run` starts a preview that has `--json`, with more variables. Without `state`, only a crash tells of such a trigger. */
export async function jsonPreview<Stop extends Stopped>(
  run: (env: NodeJS.ProcessEnv) => Promise<Ended | Stop>,
  state?: State,
): Promise<JsonPreview | Stop> {
  const what = "The output of Pulumi's preview";
  const mustStream = [...(state?.resources ?? []), ...(state?.leftOver ?? [])].some((old) => old.hasSecretTrigger);
  const whole = mustStream ? undefined : await run({ [STREAMING_VARIABLE]: undefined });
  if (typeof whole === "string") return whole;
  if (whole && (whole.code !== GO_PANIC || whole.output.includes("{")))
    return { ...whole, readDocument: () => parsePrinted(whole.output, what) };

  const streamed = await run({ [STREAMING_VARIABLE]: "true" });
  if (typeof streamed === "string") return streamed;
  const lines = () => withoutWarnings(streamed.output).trim().split("\n");
  const readDocument = () => documentFromEvents(lines().map((line) => parsePrinted(line, what) as EngineEvent));
  return { ...streamed, readDocument };
}
