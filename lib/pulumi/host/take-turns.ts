// A lock between processes. Whoever listens on the socket holds it. The others stay connected to the holder, and so hear
// at once when it lets go or dies. A holder that is killed leaves nothing that stops the next one.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { digest } from "../../util/digest";

/** Runs `work` when no other process is doing so under this name. `patienceMs` limits the wait, and not the work. */
export async function inTurn<T>(name: string, patienceMs: number, work: () => Promise<T>): Promise<T | "timeout"> {
  const address = addressOf(name);
  const deadline = AbortSignal.timeout(Math.ceil(patienceMs));
  while (!deadline.aborted) {
    const release = await hold(address);
    if (release) return work().finally(release);
    await untilReleased(address, deadline);
  }
  return "timeout";
}

/** Linux and Windows have names that vanish with their listener. Other systems need a file, whose path must be short. */
function addressOf(name: string): string {
  const short = `replace-guard-${digest(name).slice(0, 16)}`;
  if (process.platform === "linux") return `\0${short}`;
  return process.platform === "win32" ? `\\\\.\\pipe\\${short}` : join(tmpdir(), short);
}

/** Gives the function that lets go, or undefined if another process holds the address. */
async function hold(address: string): Promise<(() => void) | undefined> {
  const waiting: Socket[] = [];
  const server = createServer((socket) => waiting.push(socket.on("error", () => undefined)));
  try {
    await once(server.listen(address), "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return undefined;
    throw error;
  }
  return () => {
    server.close();
    for (const socket of waiting) socket.destroy();
  };
}

async function untilReleased(address: string, signal: AbortSignal): Promise<void> {
  try {
    await once(connect({ path: address, signal }).resume(), "close");
  } catch (error) {
    const isLeftBehind = (error as NodeJS.ErrnoException).code === "ECONNREFUSED" && address.startsWith(tmpdir());
    if (isLeftBehind) rmSync(address, { force: true });
  }
}
