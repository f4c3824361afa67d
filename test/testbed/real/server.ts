// Starts a server on 127.0.0.1 for the length of a test.
import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const HOST = "127.0.0.1";
const START_DEADLINE_MS = 120_000;

export async function freePort() {
  const listener = net.createServer().listen(0, HOST);
  await once(listener, "listening");
  const { port } = listener.address() as net.AddressInfo;
  await once(listener.close(), "close");
  return port;
}

/** A scratch directory and the processes that work in it. */
export class Servers {
  readonly dir = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-server-"));
  readonly #stops: (() => Promise<unknown>)[] = [];

  /** Resolves once `probe` stops throwing. */
  async start(command: string, args: string[], probe: () => unknown, options: SpawnOptions = {}) {
    const logFile = path.join(this.dir, `${path.basename(command)}.log`);
    const log = fs.openSync(logFile, "w");
    const child = spawn(command, args, { cwd: this.dir, env: {}, stdio: ["ignore", log, log], ...options });
    fs.closeSync(log);
    const exited = once(child, "exit");
    // SIGQUIT ends PostgreSQL's children with it, and nothing here needs an orderly shutdown.
    this.#stops.unshift(() => (child.kill("SIGQUIT"), exited));

    const deadline = Date.now() + START_DEADLINE_MS;
    for (;;) {
      try {
        return void (await probe());
      } catch (cause) {
        if (child.exitCode === null && Date.now() < deadline) await sleep(200);
        else throw new Error(`${command} did not start:\n${fs.readFileSync(logFile, "utf8")}`, { cause });
      }
    }
  }

  async stop() {
    for (const stop of this.#stops.splice(0)) await stop();
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
