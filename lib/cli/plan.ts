// Previews an update or a destroy out of the user's sight, and judges the plan as `check` does.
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
import { readSavedPreview, type SavedPreview } from "../pulumi/preview/read-plan";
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

export type Operation = "update" | "destroy";

/** Undefined where Pulumi has nothing to plan. */
export async function previewOf(
  operation: Operation,
  invocation: Invocation,
  deployed: DeployedStack,
): Promise<SavedPreview | undefined> {
  const { args, env } = leavingOut(invocation, [...NOT_FOR_PREVIEWS, "preview-only"]);
  const command =
    operation === "destroy" ? ["destroy", "--preview-only"] : ["preview", ...packFlags(invocation.otherPacks)];
  const shown = ["--json", "--show-sames", "--show-replacement-steps"];
  const { ok, output } = await runInForeground([...command, ...shown, ...args, `--stack=${deployed.name}`], {
    captures: true,
    env: {
      ...env,
      ...WITHOUT_PACK_VARIABLES,
      ...standDownVariable(deployed.identity),
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_SKIP_CONFIRMATIONS: undefined,
      PULUMI_ENABLE_STREAMING_JSON_PREVIEW: undefined,
    },
  });
  if (!ok && output.length === 0) throw new InputError("Pulumi's preview failed, for the reason above.");
  if (output.length === 0 && isOn(invocation, "exclude-protected") && isWhollyProtected(deployed)) return undefined;
  return readSavedPreview(parseJson(output, "The output of Pulumi's preview"));
}

export function choicesFor(invocation: Invocation, deployed: DeployedStack, config: Config) {
  return {
    config,
    stack: deployed.name,
    configFile: valueOf(invocation, "config-file"),
    language: languageOf(findProject(invocation.directory)?.runtime),
  };
}
