import type { Phase } from "../gate/phase";
import { PreviewPhase } from "../gate/preview";
import { UpdatePhase } from "../gate/update";
import { AnalyzePhase, UnreadableStatePhase } from "../gate/without-state";
import { debugLog } from "../pulumi/debug";
import { standsDown } from "../pulumi/host/stand-down";
import { LiveOracle } from "../pulumi/live-oracle";
import { openStack } from "../pulumi/open-stack";
import { accessTo } from "../pulumi/stack-run";
import { stackTagsOn } from "../pulumi/state/stack-tags";
import type { Config } from "../settings/config";
import { languageOf } from "../wording/code";
import { exceptionsOf, type Exceptions } from "./exceptions";
import type { CliRun } from "./requests";

export interface OpenPhase {
  readonly phase: Phase;
  readonly exceptions?: Exceptions;
}

/** Chooses the phase that the CLI is running, and connects it to the real stack. Undefined if the pack stands down. */
export async function openPhase(cli: CliRun, config: Config): Promise<OpenPhase | undefined> {
  const chosen = { config, stackConfig: cli.config, override: process.env.REPLACE_GUARD_OVERRIDE, debug: debugLog() };
  if (cli.stack === "") return { phase: new AnalyzePhase({ ...chosen, stack: "", language: "nodejs" }) };

  const { host, exports } = openStack(cli);
  if (standsDown(host)) return undefined;
  const { previews, configFile } = host.commandLine;
  const [state, stackTags] = await Promise.all([exports.state(), cli.tags ?? stackTagsOn(host, config)]);
  const settings = {
    ...chosen,
    stack: host.stackName,
    stackTags,
    configFile,
    language: languageOf(host.project?.runtime),
  };
  if ("gap" in state) return { phase: new UnreadableStatePhase(settings, state.gap, { isUpdate: !cli.dryRun }) };

  const run = {
    ...settings,
    ...accessTo(host, exports, state.value),
    maskedConfig: cli.maskedConfig,
    oracle: new LiveOracle(host, exports, cli.config),
  };
  const phase = cli.dryRun
    ? new PreviewPhase(run, { precedesUpdate: previews })
    : new UpdatePhase(run, { followsOwnPreview: previews });
  return { phase, exceptions: exceptionsOf(host) };
}
