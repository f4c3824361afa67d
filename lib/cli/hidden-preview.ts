// Previews an update or a destroy out of the user's sight. Unlike the pack's own preview, it has the terminal.
import { isList, isObject } from "../properties/value";
import type { DeployedStack } from "../pulumi/guarded/deployed-stack";
import { hiddenPreviewVariables, packFlags } from "../pulumi/guarded/packs";
import { runInBackground } from "../pulumi/host/background";
import type { Ended } from "../pulumi/host/child";
import { jsonPreview } from "../pulumi/preview/json-preview";
import { readSavedPreview, type SavedPreview } from "../pulumi/preview/read-plan";
import { SECONDS_TO_CLEAN_UP } from "../pulumi/preview/run-preview";
import { pulumiExecutable, runInForeground, type Foreground } from "./foreground";
import { leavingOut, type Invocation } from "./invocation";

export type Operation = "update" | "destroy";

/** These make a preview more than a preview: `--remove` removes the stack even then. */
export const GOING_AHEAD = ["yes", "skip-preview", "remove"];
const DISPLAY = ["json", "output", "diff", "show-full-output", "show-secrets", "event-log", "preview-only"];
export const ONLY_FOR_THE_REAL_RUN = [
  ...["attach-debugger", "continue-on-error", "expect-no-changes", "plan", "secrets-provider", "strict"],
  ...["copilot", "neo", "neo-task-on-failure"],
];

/** The arguments and variables of a preview whose JSON we read, less any of the user's that would get in the way. */
export const forJsonPreview = (invocation: Invocation) =>
  leavingOut(invocation, [...GOING_AHEAD, ...DISPLAY, ...ONLY_FOR_THE_REAL_RUN]);

interface Choices {
  readonly flags?: readonly string[];
  readonly isQuiet?: boolean;
  /** With this it runs in the background, and counts as failed if it takes longer. */
  readonly timeoutMs?: number;
}

export interface HiddenPreview {
  readonly ok: boolean;
  readonly isEmpty: boolean;
  /** Throws if Pulumi printed none. */
  readonly readDocument: () => unknown;
}

export async function hiddenPreview(
  operation: Operation,
  invocation: Invocation,
  deployed: DeployedStack,
  { flags = [], isQuiet, timeoutMs }: Choices = {},
): Promise<HiddenPreview> {
  const { args, env } = forJsonPreview(invocation);
  const command =
    operation === "destroy" ? ["destroy", "--preview-only"] : ["preview", ...packFlags(invocation.otherPacks)];
  const shown = [
    "--json",
    "--show-sames",
    "--show-replacement-steps",
    ...(operation === "update" ? ["--show-reads"] : []),
  ];
  const start = timeoutMs === undefined ? runInForeground : runningAtMost(timeoutMs);
  const run = (more: NodeJS.ProcessEnv) =>
    start([...command, ...args, ...shown, ...flags, `--stack=${deployed.name}`], {
      captures: true,
      isQuiet,
      env: {
        ...env,
        ...hiddenPreviewVariables(deployed.identity),
        PULUMI_SKIP_UPDATE_CHECK: "true",
        PULUMI_SKIP_CONFIRMATIONS: undefined,
        ...more,
      },
    });

  if (process.stderr.isTTY) process.stderr.write(`replace-guard is previewing the ${operation}…\n`);
  const { code, output, readDocument } = await jsonPreview<never>(run, deployed.state);
  return { ok: code === 0, isEmpty: output === "", readDocument };
}

function runningAtMost(timeoutMs: number): (args: readonly string[], options: Foreground) => Promise<Ended> {
  return async (args, { env }) => {
    const launch = { cwd: process.cwd(), env: { ...process.env, ...env } };
    const limits = { timeoutMs, secondsToCleanUp: SECONDS_TO_CLEAN_UP };
    const ended = await runInBackground(pulumiExecutable(), args, launch, limits);
    return typeof ended === "string" ? { code: undefined, output: "" } : ended;
  };
}

/** The plan, if `isWhole` accepts it. Otherwise Pulumi's reason is shown. */
export function wholePlanOf(
  { isEmpty, readDocument }: HiddenPreview,
  isWhole: (plan: SavedPreview) => boolean,
): SavedPreview | undefined {
  if (isEmpty) return undefined;
  const document = readDocument();
  const plan = readSavedPreview(document, { mayHaveFailed: true });
  if (isWhole(plan)) return plan;
  showErrors(document);
  return undefined;
}

/** With `--json`, Pulumi puts in the document the errors that it would have printed. */
export function showErrors(document: unknown): void {
  const diagnostics = isObject(document) && isList(document.diagnostics) ? document.diagnostics : [];
  for (const { severity, message } of diagnostics.filter(isObject)) {
    if (severity === "error" && typeof message === "string") process.stderr.write(`${message.trimEnd()}\n`);
  }
}
