import { withExportedState } from "../../model/engine-plan";
import { readStackTags } from "../../pulumi/guarded/deployed-stack";
import { hostOf } from "../../pulumi/host/host";
import type { Project } from "../../pulumi/host/project";
import { LiveOracle } from "../../pulumi/live-oracle";
import { flagsPastProtect } from "../../pulumi/preview/preview-command";
import { reviewSaved } from "../../pulumi/preview/review-saved";
import { Exports } from "../../pulumi/state/exports";
import type { ReviewedPlan } from "../../review/renames/moves";
import type { Config } from "../../settings/config";
import { languageOf } from "../../wording/code";
import { pulumiExecutable } from "../foreground";
import { hiddenPreview, wholePlanOf } from "../hidden-preview";
import { valueOf, type Invocation } from "../invocation";
import { askingIn, openStack } from "../open-stack";

/** Opens the stack once, for the previews before and after an edit. */
export async function previewerOf(invocation: Invocation, project: Project, config: Config) {
  const deployed = await openStack(invocation);
  const { name: stack, identity, state } = deployed;
  const host = hostOf(identity, {
    executable: pulumiExecutable(),
    cwd: invocation.directory,
    args: [],
    env: process.env,
  });
  const stackTags = await readStackTags(askingIn(invocation, { isQuiet: true }), deployed, config);
  const target = { stack, configFile: valueOf(invocation, "config-file"), language: languageOf(project.runtime) };
  const flags = flagsPastProtect(state, host.cliMinor);

  /** Undefined if the program did not run to its end. Pulumi's reason has then been shown. */
  async function preview(): Promise<ReviewedPlan | undefined> {
    const previewed = await hiddenPreview("update", invocation, deployed, { flags });
    const saved = wholePlanOf(previewed, ({ stoppedBy }) => !stoppedBy || stoppedBy === "protected-delete");
    if (!saved) return undefined;
    // Providers' schemas show which `ignoreChanges` entries are dead, as they do in the pack.
    const oracle = new LiveOracle(host, new Exports(host), saved.stackConfig);
    const findings = await reviewSaved({ ...saved, failed: false }, { ...target, config, state, stackTags, oracle });
    return { plan: withExportedState(saved, state), findings };
  }
  return { target, stackTags, preview };
}
