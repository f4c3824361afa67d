// `guardedUp` has previewed already, and an inline program cannot be previewed by the pack at all. So it hands the
// pack its plan. A plan holds property values, so it goes over a loopback connection and never into a file.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { deadlineMs } from "../host/child";
import type { StackIdentity } from "../host/host";

const VARIABLE = "REPLACE_GUARD_PLAN";
const LOOPBACK = "127.0.0.1";

/** A program may deploy other stacks, which inherit the variable. */
const nameOf = ({ project, stack }: StackIdentity) => `${project}/${stack}`;

/** Offers a `preview --json` document while `use` runs, to whoever has the variables that `use` is given. */
export async function withHandedPlan<T>(
  document: unknown,
  identity: StackIdentity,
  use: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const token = randomUUID();
  const server = createServer((socket) => {
    socket.setTimeout(deadlineMs(), () => socket.destroy()).on("error", () => undefined);
    socket.once("data", (sent) => socket.end(sent.toString() === token ? JSON.stringify(document) : ""));
  });
  await once(server.listen(0, LOOPBACK), "listening");
  try {
    const { port } = server.address() as AddressInfo;
    return await use({ [VARIABLE]: [nameOf(identity), port, token].join(" ") });
  } finally {
    server.close();
  }
}

/** In the pack: the document on offer for this stack, or undefined if there is none. Rejects if it cannot be had. */
export async function handedPlan(identity: StackIdentity): Promise<unknown> {
  const [name, port, token = ""] = (process.env[VARIABLE] ?? "").split(" ");
  if (name !== nameOf(identity)) return undefined;
  const socket = connect({ host: LOOPBACK, port: Number(port), signal: AbortSignal.timeout(deadlineMs()) });
  socket.write(token);
  return json(socket);
}
