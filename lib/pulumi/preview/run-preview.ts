import type { Answer, PreviewFailure } from "../../model/oracle";
import type { State } from "../../model/state";
import { runInBackground } from "../host/background";
import type { Stopped } from "../host/child";
import { deadlineMs } from "../host/deadline";
import type { Host } from "../host/host";
import { inTurn } from "../host/take-turns";
import { jsonPreview } from "./json-preview";
import { previewCommand, type PreviewCommand } from "./preview-command";

/** A preview runs the whole program, so it gets this many times the time of any other question. */
const PREVIEW_PATIENCE = 10;

/** How long a preview that is interrupted has to end its program, before all of it is killed. */
export const SECONDS_TO_CLEAN_UP = 10;

export interface PreviewOutput {
  /** What `--json` printed. A preview that fails may still print the steps that it reached. */
  readonly document: unknown;
  /** Why it failed, where more is known than that it did. */
  readonly failure?: PreviewFailure;
}

/**
 * Previews this run's update or destroy, with this run's flags.
 * `reason` ends the sentence that tells the user why the run waits.
 */
export async function runPreview(host: Host, reason: string, state: State): Promise<Answer<PreviewOutput>> {
  const answer = await ask(host, reason, state).catch((): PreviewFailure => "failed");
  return typeof answer === "string" ? { gap: { kind: "engine", why: answer } } : { value: answer };
}

async function ask(host: Host, reason: string, state: State): Promise<PreviewOutput | PreviewFailure> {
  const command = await previewCommand(host, state);
  if (typeof command === "string") return command;
  process.stdout.write(`replace-guard is running a preview of its own, because ${reason}.\n`);
  // A pack that Pulumi Cloud requires and a local one ask at the same moment, and each would run the program.
  return inTurn(host.runId, previewDeadlineMs(), () => preview(host, command, state));
}

async function preview(
  host: Host,
  { args, cwd, env }: PreviewCommand,
  state: State,
): Promise<PreviewOutput | PreviewFailure> {
  const ended = await jsonPreview<Stopped>(
    (more) => runInBackground(host.executable, args, { cwd, env: { ...env, ...more } }, previewLimits()),
    state,
  );
  if (typeof ended === "string") return ended;
  const failure = ended.code === 0 ? undefined : causeIn(ended.errorOutput ?? "", host);
  try {
    return { document: ended.readDocument(), failure };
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

export const previewLimits = () => ({ timeoutMs: previewDeadlineMs(), secondsToCleanUp: SECONDS_TO_CLEAN_UP });

export function previewDeadlineMs(): number {
  return deadlineMs("REPLACE_GUARD_PREVIEW_TIMEOUT", deadlineMs() * PREVIEW_PATIENCE);
}
