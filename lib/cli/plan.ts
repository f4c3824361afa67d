// Previews an update or a destroy out of the user's sight, and judges the plan as `check` does.
import type { ApprovalStatus } from "../guard/waivers";
import { isBlocking, type Finding } from "../model/finding";
import type { Goal } from "../model/resource";
import { isList, isObject } from "../properties/value";
import {
  isWhollyProtected,
  readDeployedStack,
  type AskPulumi,
  type DeployedStack,
} from "../pulumi/guarded/deployed-stack";
import { packFlags, WITHOUT_PACK_VARIABLES } from "../pulumi/guarded/packs";
import { OPTION_PREFIX } from "../pulumi/host/cli-flags";
import { findProject } from "../pulumi/host/project";
import { standDownVariable } from "../pulumi/host/stand-down";
import { parseJson } from "../pulumi/json-file";
import { documentFromStream, hasCrashed, needsEventStream, STREAMING_VARIABLE } from "../pulumi/preview/event-stream";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import { reviewWithApprovals } from "../pulumi/preview/review-saved";
import type { Config } from "../settings/config";
import { InputError } from "../util/input-error";
import { languageOf } from "../wording/code";
import { runInForeground } from "./foreground";
import { isOn, leavingOut, valueOf, type Invocation } from "./invocation";
import { askForPassphrase } from "./passphrase";

/** Runs a command such as `stack export`, to which the options meant for the operation do not apply. */
export function askingIn({ directory }: Invocation): AskPulumi {
  const options = Object.keys(process.env).filter((name) => name.startsWith(OPTION_PREFIX));
  const env = { ...Object.fromEntries(options.map((name) => [name, undefined])), PULUMI_SKIP_UPDATE_CHECK: "true" };
  return async (args) => {
    const { ok, output } = await runInForeground(args, { cwd: directory, env, captures: true });
    if (ok) return output;
    const command = args.slice(0, 2).filter((word) => !word.startsWith("-"));
    throw new InputError(`pulumi ${command.join(" ")} failed, for the reason above.`);
  };
}

export async function openStack(invocation: Invocation): Promise<DeployedStack> {
  const deployed = await readDeployedStack(askingIn(invocation), valueOf(invocation, "stack"));
  await askForPassphrase(invocation, deployed);
  return deployed;
}

/** These change what a preview prints, or make it more than a preview: `--remove` removes the stack even then. */
const NOT_FOR_PREVIEWS = ["yes", "skip-preview", "remove", "json", "output", "diff", "expect-no-changes", "event-log"];

type Operation = "update" | "destroy";

function runPreview(operation: Operation, invocation: Invocation, deployed: DeployedStack, streams: boolean) {
  const { args, env } = leavingOut(invocation, [...NOT_FOR_PREVIEWS, "preview-only"]);
  const command =
    operation === "destroy" ? ["destroy", "--preview-only"] : ["preview", ...packFlags(invocation.otherPacks)];
  const shown = ["--json", "--show-sames", "--show-replacement-steps"];
  return runInForeground([...command, ...shown, ...args, `--stack=${deployed.name}`], {
    captures: true,
    env: {
      ...env,
      ...WITHOUT_PACK_VARIABLES,
      ...standDownVariable(deployed.identity),
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_SKIP_CONFIRMATIONS: undefined,
      [STREAMING_VARIABLE]: streams ? "true" : undefined,
    },
  });
}

async function preview(operation: Operation, invocation: Invocation, deployed: DeployedStack) {
  const whole = needsEventStream(deployed.state) ? undefined : await runPreview(operation, invocation, deployed, false);
  if (whole && !hasCrashed(whole))
    return { ...whole, readDocument: () => parseJson(whole.output, "The output of Pulumi's preview") };
  const streamed = await runPreview(operation, invocation, deployed, true);
  return { ...streamed, readDocument: () => documentFromStream(streamed.output.toString()) };
}

/** With `--json`, Pulumi puts in the document the errors that it would have printed. */
function showErrors(document: unknown): void {
  const diagnostics = isObject(document) && isList(document.diagnostics) ? document.diagnostics : [];
  for (const { severity, message } of diagnostics.filter(isObject)) {
    if (severity === "error" && typeof message === "string") process.stderr.write(`${message.trimEnd()}\n`);
  }
}

export interface Reviewed {
  readonly findings: readonly Finding[];
  readonly approvals: readonly ApprovalStatus[];
  /** What the program declares. */
  readonly goals: readonly Goal[];
}

/** A preview that failed is never a pass: it gives a finding that blocks, or an error. */
export async function reviewPlan(
  operation: Operation,
  invocation: Invocation,
  deployed: DeployedStack,
  choices: { config: Config; override?: string },
): Promise<Reviewed> {
  if (process.stderr.isTTY) process.stderr.write(`replace-guard is previewing the ${operation}…\n`);
  const { ok, output, readDocument } = await preview(operation, invocation, deployed);
  if (ok && output.length === 0 && isOn(invocation, "exclude-protected") && isWhollyProtected(deployed))
    return { findings: [], approvals: [], goals: [] };

  const review = async () => {
    const document = readDocument();
    showErrors(document);
    const plan = { ...readSavedPreview(document), isDestroy: operation === "destroy" };
    const reviewed = await reviewWithApprovals(plan, {
      ...choices,
      stack: deployed.name,
      state: deployed.state,
      configFile: valueOf(invocation, "config-file"),
      language: languageOf(findProject(invocation.directory)?.runtime),
    });
    return { ...reviewed, goals: plan.goals };
  };
  if (ok) return review();
  const reviewed = await review().catch(() => undefined);
  if (reviewed && isBlocking(reviewed.findings)) return reviewed;
  throw new InputError(`Pulumi's preview of the ${operation} failed, so nothing was done.`);
}
