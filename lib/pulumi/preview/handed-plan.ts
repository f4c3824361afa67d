// A caller that has just previewed hands its plan to the pack, which then needs no preview while the update holds the
// stack. The plan counts only for the state that it was made from. It holds property values, so it goes over a loopback
// connection and never into a file.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";
import type { State } from "../../model/state";
import { deadlineMs } from "../host/deadline";
import type { StackIdentity } from "../host/identity";
import { PrintedText } from "../printed-text";

const VARIABLE = "REPLACE_GUARD_PLAN";
const LOOPBACK = "127.0.0.1";

/** A plan that is ready to be handed over. It refers to neither the state nor the parsed document, which are large. */
export interface PlanOffer {
  readonly stack: string;
  readonly stateDigest: string;
  readonly json: Buffer;
}

/** A program may deploy other stacks, which inherit the variable. */
const nameOf = ({ project, stack }: StackIdentity) => `${project}/${stack}`;

/** Secrets are sealed in a state. A change to one shows in its resource's `modified`. */
function digestOf({ resources, leftOver }: State): string {
  const hash = createHash("sha256").update(`${resources.length}`);
  for (const old of [...resources, ...leftOver]) hash.update(JSON.stringify(old));
  return hash.digest("hex");
}

/** `state` must have been exported before the preview began, so that a change during the preview voids the plan too. */
export function offerOf(document: unknown, { identity, state }: { identity: StackIdentity; state: State }): PlanOffer {
  return { stack: nameOf(identity), stateDigest: digestOf(state), json: Buffer.from(JSON.stringify(document)) };
}

/** Offers the plan while `use` runs, to whoever has the variables that `use` is given. */
export async function withHandedPlan<T>(
  offer: PlanOffer | undefined,
  use: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  if (!offer) return use({ [VARIABLE]: undefined });
  const token = randomUUID();
  const server = createServer((socket) => {
    socket.setTimeout(deadlineMs(), () => socket.destroy()).on("error", () => undefined);
    socket.once("data", (sent) => socket.end(sent.toString() === token ? offer.json : ""));
  });
  await once(server.listen(0, LOOPBACK), "listening");
  try {
    const { port } = server.address() as AddressInfo;
    return await use({ [VARIABLE]: [offer.stack, offer.stateDigest, port, token].join(" ") });
  } finally {
    server.close();
  }
}

/** In the pack: whether a caller has previewed this stack. */
export const isPlanOnOffer = (identity: StackIdentity): boolean =>
  process.env[VARIABLE]?.split(" ")[0] === nameOf(identity);

/**
 * In the pack: the `preview --json` document on offer for this stack in this state. Undefined if there is none, if it
 * was made from another state, or if it cannot be had.
 */
export async function handedPlan(identity: StackIdentity, state: State): Promise<unknown> {
  const [stack, stateDigest, port, token = ""] = (process.env[VARIABLE] ?? "").split(" ");
  if (stack !== nameOf(identity) || stateDigest !== digestOf(state)) return undefined;
  return download(Number(port), token).catch(() => undefined);
}

async function download(port: number, token: string): Promise<unknown> {
  const socket = connect({ host: LOOPBACK, port, signal: AbortSignal.timeout(deadlineMs()) });
  socket.write(token);
  const plan = new PrintedText();
  for await (const piece of socket.setEncoding("utf8") as AsyncIterable<string>) if (!plan.add(piece)) return undefined;
  return JSON.parse(plan.text);
}
