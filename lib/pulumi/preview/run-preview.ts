import { MAX_STATE_MB, type Answer, type PreviewFailure } from "../../model/oracle";
import type { State } from "../../model/state";
import { deadlineMs, runToEnd, type Ended } from "../host/child";
import type { Host } from "../host/host";
import { inTurn } from "../host/take-turns";
import { withoutWarnings } from "../json-file";
import { documentFromStream, hasCrashed, needsEventStream, STREAMING_VARIABLE } from "./event-stream";
import { previewCommand, type PreviewCommand } from "./preview-command";

/** A preview runs the whole program, so it gets this many times the time of any other question. */
const PREVIEW_PATIENCE = 10;

/** How long a preview that is interrupted has to end its program, before all of it is killed. */
const SECONDS_TO_CLEAN_UP = 10;

export interface Previewed {
  /** What `--json` printed. A preview that fails may still print the steps that it reached. */
  readonly document: unknown;
  /** Why it failed, where more is known than that it did. */
  readonly failure?: PreviewFailure;
}

/**
 * Previews this run's update or destroy, with this run's flags.
 * `reason` ends the sentence that tells the user why the run waits.
 */
export async function runPreview(host: Host, reason: string, state: State): Promise<Answer<Previewed>> {
  const answer = await ask(host, reason, state).catch((): PreviewFailure => "failed");
  return typeof answer === "string" ? { gap: { kind: "engine", why: answer } } : { value: answer };
}

async function ask(host: Host, reason: string, state: State): Promise<Previewed | PreviewFailure> {
  const command = await previewCommand(host, state);
  if (typeof command === "string") return command;
  process.stdout.write(`replace-guard is running a preview of its own, because ${reason}.\n`);
  // A pack that Pulumi Cloud requires and a local one ask at the same moment, and each would run the program.
  return inTurn(host.runId, previewDeadlineMs(), () => preview(host, command, state));
}

async function preview(host: Host, { args, cwd, env }: PreviewCommand, state: State) {
  const limits = {
    maxBytes: MAX_STATE_MB * 2 ** 20,
    timeoutMs: previewDeadlineMs(),
    secondsToCleanUp: SECONDS_TO_CLEAN_UP,
  };
  const run = (more = {}) => runToEnd(host.executable, args, { cwd, env: { ...env, ...more } }, limits);
  const whole = needsEventStream(state) ? undefined : await run();
  if (whole && (typeof whole === "string" || !hasCrashed(whole)))
    return documentIn(whole, host, (output) => JSON.parse(withoutWarnings(output)));
  return documentIn(await run({ [STREAMING_VARIABLE]: "true" }), host, documentFromStream);
}

function documentIn(
  ended: Ended | PreviewFailure,
  host: Host,
  read: (output: string) => unknown,
): Previewed | PreviewFailure {
  if (typeof ended === "string") return ended;
  const failure = ended.code === 0 ? undefined : causeIn(ended.errorOutput, host);
  try {
    return { document: read(ended.output), failure };
  } catch {
    return failure ?? "failed";
  }
}

function causeIn(errorOutput: string, { commandLine }: Host): PreviewFailure | undefined {
  // A passphrase that was typed at the prompt is known to the outer CLI alone.
  if (errorOutput.includes("PULUMI_CONFIG_PASSPHRASE")) return "passphrase";
  if (!errorOutput.includes("[409] ")) return undefined;
  return commandLine.command === "destroy" ? "stack-busy-in-destroy" : "stack-busy";
}

function previewDeadlineMs(): number {
  return deadlineMs("REPLACE_GUARD_PREVIEW_TIMEOUT", deadlineMs() * PREVIEW_PATIENCE);
}
