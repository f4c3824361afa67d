import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CliProcess } from "./cli-process";

/**
 * The variables for a second CLI. The first one logs in, and only then sets those of the stack's ESC environment, which
 * the pack inherits. Given these, the second would use their `PULUMI_ACCESS_TOKEN`, and store it as the user's login.
 */
export function environmentWithOwnLogin({ env }: CliProcess, pulumiHome: string): NodeJS.ProcessEnv {
  const { PULUMI_CONFIG_PASSPHRASE, PULUMI_CONFIG_PASSPHRASE_FILE, PULUMI_CREDENTIALS_PATH } = process.env;
  // An environment may well supply a passphrase that the first CLI had to ask for.
  if (env) return { ...env, PULUMI_CONFIG_PASSPHRASE, PULUMI_CONFIG_PASSPHRASE_FILE };
  // The system hides what the first CLI started with. But whichever token it used, it has stored that as the login.
  const hasStoredLogin = existsSync(join(PULUMI_CREDENTIALS_PATH || pulumiHome, "credentials.json"));
  return hasStoredLogin ? { ...process.env, PULUMI_ACCESS_TOKEN: undefined } : process.env;
}
