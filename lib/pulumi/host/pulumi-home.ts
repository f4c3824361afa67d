import { accessSync, constants, statSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { ifAllowed } from "./processes/table";

/**
 * Where the engine may keep its plugins, the likeliest first. `pulumihome.Dir` takes the user's home from the user
 * database, and from `$HOME` only for a user that Go cannot find there. The two differ in a GitHub `container:` job.
 */
export function pulumiHomes(cliDirectory = "."): readonly [string, ...string[]] {
  const { PULUMI_HOME } = process.env;
  if (PULUMI_HOME) return [resolve(cliDirectory, PULUMI_HOME)];
  const home = join(ifAllowed(() => userInfo().homedir) || homedir(), ".pulumi");
  return [home, join(homedir(), ".pulumi"), ...(isWritable(home) ? [] : agentHome())];
}

function isWritable(directory: string): boolean {
  try {
    accessSync(directory, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Under a coding agent, `pulumiHomeDirForPath` falls back on this. Anybody could have made it, so it must be ours. */
function agentHome(): string[] {
  const directory = join(process.platform === "win32" ? tmpdir() : "/tmp", ".pulumi");
  const owner = ifAllowed(() => statSync(directory).uid);
  return owner === (process.getuid?.() ?? 0) ? [directory] : [];
}
