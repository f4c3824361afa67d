// Adds this pack to a run of Pulumi, beside the packs that the user has named.
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { overrideStatus } from "../../guard/approvals";
import type { Finding } from "../../model/finding";
import type { Config } from "../../settings/config";
import { InputError } from "../../util/input-error";
import { counted, quoted } from "../../wording/text";
import { variableFor } from "../host/cli-flags";
import { asCsvField } from "../host/csv";
import type { StackIdentity } from "../host/identity";
import { ownPreviewVariables } from "../host/stand-down";
import { FIRST_MINOR_WITH_FILE_PACKS, isBuildOfThisPack, isThisPack, packFor } from "../installation";
import { readConfigFile } from "../json-file";
import { readFindingsLog, startFindingsLog } from "./findings-log";
import { inRunDirectory } from "./run-directory";

export interface Pack {
  readonly path: string;
  readonly config?: string;
}

/**
 * Pulumi pairs packs and config files by position. The settings are the file left over, or that of this pack where
 * the user names it too.
 */
export function sortPacks(paths: readonly string[], configs: readonly string[], cwd: string) {
  if (configs.length > 0 && ![paths.length, paths.length + 1].includes(configs.length)) {
    throw new InputError(
      `There are ${counted(configs.length, "policy config")} for ${counted(paths.length, "other policy pack")}. ` +
        "Give one for each of them, in their order, and then the settings of replace-guard.",
    );
  }
  const packs = paths.map((path, position): Pack => ({ path, config: configs[position] || undefined }));
  const isOurs = ({ path }: Pack) => isThisPack(resolve(cwd, path));
  const files = [...packs.filter(isOurs).map(({ config }) => config), configs[paths.length]];
  return {
    otherPacks: packs.filter((pack) => !isOurs(pack)),
    settingsFiles: files.flatMap((file) => (file ? [resolve(cwd, file)] : [])),
  };
}

/**
 * For a run that gives this pack no settings: those of another build of it, which runs too. Settings that go to any
 * other pack are refused, since their guards would be lost unseen.
 */
export function settingsAmong(otherPacks: readonly Pack[], cwd: string, flag: string): string | undefined {
  const shared = otherPacks.find(({ path }) => isBuildOfThisPack(resolve(cwd, path)))?.config;
  if (shared !== undefined) return resolve(cwd, shared);
  for (const { path, config } of otherPacks) {
    if (config === undefined || !JSON.stringify(readConfigFile(resolve(cwd, config))).includes('"guard-settings":'))
      continue;
    throw new InputError(
      `${quoted(config)} has guard-settings, but would go to the pack ${quoted(path)}. Give the settings as ${flag}.`,
    );
  }
  return undefined;
}

/** The values of `--policy-pack` and `--policy-pack-config`. A pack with no config file gets an empty name. */
export function packOptions(packs: readonly Pack[]): { policyPacks: string[]; policyPackConfigs: string[] } {
  return {
    policyPacks: packs.map(({ path }) => asCsvField(path)),
    policyPackConfigs: packs.map(({ config = "" }) => asCsvField(config)),
  };
}

export function packFlags(packs: readonly Pack[]): string[] {
  const { policyPacks, policyPackConfigs } = packOptions(packs);
  return [
    ...policyPacks.map((path) => `--policy-pack=${path}`),
    ...policyPackConfigs.map((config) => `--policy-pack-config=${config}`),
  ];
}

/** The packs in these variables are passed as flags, and would otherwise run twice. */
export const WITHOUT_PACK_VARIABLES: NodeJS.ProcessEnv = Object.fromEntries(
  ["policy-pack", "policy-pack-config"].map((flag) => [variableFor(flag), undefined]),
);

/** For a preview whose plan we judge or hand over. A copy of the pack that Pulumi Cloud requires sits it out. */
export const hiddenPreviewVariables = (identity: StackIdentity): NodeJS.ProcessEnv => ({
  ...WITHOUT_PACK_VARIABLES,
  ...ownPreviewVariables(identity),
});

function packPath(cliMinor: number): string {
  const path = packFor(cliMinor);
  if (path !== undefined) return path;
  throw new InputError(
    `A Pulumi CLI before 3.${FIRST_MINOR_WITH_FILE_PACKS} cannot run this file as a pack. Upgrade it, or install the package.`,
  );
}

/** The reason for the emergency override, if it is in force. */
export function activeOverride({ guardSettings }: Config, env: NodeJS.ProcessEnv): string | undefined {
  const reason = env.REPLACE_GUARD_OVERRIDE?.trim() ?? "";
  return overrideStatus(reason, guardSettings.allowOverride) === "active" ? reason : undefined;
}

interface OwnPack {
  readonly pack: Pack;
  /** Variables for the CLI, which its packs inherit. */
  readonly env: NodeJS.ProcessEnv;
  readonly findingsSoFar: () => Finding[];
}

/** Sets this pack up for as long as `use` runs. */
export async function withOwnPack<T>(
  { settings, cliMinor }: { settings: unknown; cliMinor: number },
  use: (own: OwnPack) => Promise<T>,
): Promise<T> {
  const path = packPath(cliMinor);
  return inRunDirectory((directory) => {
    // A copy, because settings may come as an object, or in an encoding that Pulumi does not read.
    const config = join(directory, "settings.json");
    writeFileSync(config, JSON.stringify(settings));
    const log = join(directory, "findings.jsonl");
    return use({
      pack: { path, config },
      env: { ...WITHOUT_PACK_VARIABLES, ...startFindingsLog(log) },
      findingsSoFar: () => readFindingsLog(log),
    });
  });
}
