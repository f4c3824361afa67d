// A private directory that lasts for one command. A command that is killed cannot remove it, so the next one does.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { digest } from "../../util/digest";
import { hasEnded } from "../host/cli-process";
import { ifAllowed } from "../host/processes/table";

export async function inRunDirectory<T>(use: (directory: string) => Promise<T>): Promise<T> {
  // Containers may share a temporary directory, and a process id means something only on its own host.
  const prefix = `replace-guard-run-${digest(hostname()).slice(0, 8)}-`;
  const directory = mkdtempSync(join(tmpdir(), `${prefix}${process.pid}-`));
  for (const name of ifAllowed(() => readdirSync(tmpdir())) ?? []) {
    if (name.startsWith(prefix) && hasEnded(parseInt(name.slice(prefix.length)))) remove(join(tmpdir(), name));
  }
  try {
    return await use(directory);
  } finally {
    remove(directory);
  }
}

/** One that belongs to another user stays. */
function remove(directory: string): void {
  ifAllowed(() => {
    rmSync(directory, { recursive: true, force: true });
  });
}
