// The variables that this process has, and those that it passes on.
import { withoutOptionVariables } from "./cli-flags";

/** What the CLI tells only its policy pack, and a log that a second CLI would overwrite. */
const PACK_VARIABLES =
  /^PULUMI_(CONFIG|CONFIG_SECRET_KEYS|DEBUG_GRPC|STACK|DRY_RUN|NODEJS_(STACK|PROJECT|DRY_RUN|ORGANIZATION|TYPESCRIPT|TSCONFIG_PATH))$/;

export function withoutPackVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const inherited = Object.entries(env).filter(([name]) => !PACK_VARIABLES.test(name));
  return { ...Object.fromEntries(inherited), PULUMI_SKIP_UPDATE_CHECK: "true" };
}

/**
 * For an export or a provider. `PULUMI_OPTION_*` applies to every command, so it would change the export.
 * `REPLACE_GUARD_CHILD` lets a provider tell the pack's calls from the engine's.
 */
export function childEnvironment(env = process.env): NodeJS.ProcessEnv {
  return { ...withoutOptionVariables(withoutPackVariables(env)), REPLACE_GUARD_CHILD: "1" };
}

export const hasPassphrase = (): boolean =>
  ["PULUMI_CONFIG_PASSPHRASE", "PULUMI_CONFIG_PASSPHRASE_FILE"].some((name) => name in process.env);
