import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { InputError } from "../util/input-error";
import { MAX_STATE_MB } from "../model/oracle";

const ONE_HOUR_MS = 60 * 60 * 1000;

/** Runs the user's own CLI. It keeps the terminal, so that it can ask for a passphrase and explain a failure. */
export function runPulumi(args: readonly string[], env: NodeJS.ProcessEnv = {}): { ok: boolean; output: Buffer } {
  const { error, status, stdout } = spawnSync("pulumi", args, {
    env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true", ...env },
    stdio: ["inherit", "pipe", "inherit"],
    maxBuffer: MAX_STATE_MB * 2 ** 20,
    timeout: ONE_HOUR_MS,
  });
  if (!error) return { ok: status === 0, output: stdout };
  const reasons: Record<string, string> = {
    ENOENT: "is not on PATH",
    ETIMEDOUT: "did not finish within an hour",
    ENOBUFS: `printed more than the limit of ${MAX_STATE_MB} MB`,
  };
  const { code = "" } = error as NodeJS.ErrnoException;
  throw new InputError(`pulumi ${reasons[code] ?? `could not be run (${code})`}.`);
}

/** With links followed: the dynamic providers lie beside the real file. */
export function pulumiExecutable(): string {
  const name = process.platform === "win32" ? "pulumi.exe" : "pulumi";
  const found = (process.env.PATH ?? "").split(delimiter).find((directory) => existsSync(join(directory, name)));
  return found === undefined ? "pulumi" : realpathSync(join(found, name));
}
