// As much of gRPC as the engine uses with a pack: one message in, one out, uncompressed. @grpc/grpc-js takes longer to
// load than all the rest of the pack, and more time for each call.
import { createServer, type ServerHttp2Stream } from "node:http2";
import type { AddressInfo } from "node:net";

export type Handler = (request: Buffer) => Uint8Array | Promise<Uint8Array>;

const STATUS = { ok: "0", unimplemented: "12", internal: "13" };
const HEADERS = { ":status": 200, "content-type": "application/grpc" };
const OK = { "grpc-status": STATUS.ok };

/** Before each message: one byte that says whether it is compressed, and four for its length. */
const PREFIX_BYTES = 5;

/** The last request holds the whole stack. With the default of 64 kB, the engine would keep waiting for leave to send. */
const WINDOW_BYTES = 16 * 2 ** 20;

/** Serves `handlers`, by paths such as `/pulumirpc.Analyzer/Analyze`, to this machine only. Returns the port. */
export function serveGrpc(handlers: ReadonlyMap<string, Handler>): Promise<number> {
  const server = createServer({ maxSessionMemory: 1024, settings: { initialWindowSize: WINDOW_BYTES } });
  server.on("session", (session) => {
    session.setLocalWindowSize(WINDOW_BYTES);
  });
  server.on("stream", (stream: ServerHttp2Stream, headers) => {
    const chunks: Buffer[] = [];
    // A call that the engine cancels ends with an error on its stream.
    stream.on("error", () => undefined);
    stream.on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.on("end", () => void answer(stream, handlers.get(headers[":path"] ?? ""), Buffer.concat(chunks.splice(0))));
  });
  return new Promise((resolve, reject) => {
    server.once("error", reject).listen(0, "127.0.0.1", () => {
      resolve((server.address() as AddressInfo).port);
    });
  });
}

async function answer(stream: ServerHttp2Stream, handler: Handler | undefined, body: Buffer): Promise<void> {
  try {
    if (handler) succeed(stream, await handler(messageIn(body)));
    else fail(stream, STATUS.unimplemented, "replace-guard has no such method.");
  } catch {
    // An error's own text may quote a value.
    fail(stream, STATUS.internal, "replace-guard met an error of its own.");
  }
}

function messageIn(body: Buffer): Buffer {
  if (body.readUInt8(0) !== 0 || body.readUInt32BE(1) !== body.length - PREFIX_BYTES)
    throw new Error("The request is not one whole, uncompressed message.");
  return body.subarray(PREFIX_BYTES);
}

function succeed(stream: ServerHttp2Stream, message: Uint8Array): void {
  const body = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  body.writeUInt8(0, 0);
  body.writeUInt32BE(message.length, 1);
  body.set(message, PREFIX_BYTES);
  stream.respond(HEADERS, { waitForTrailers: true });
  stream.once("wantTrailers", () => {
    stream.sendTrailers(OK);
  });
  stream.end(body);
}

function fail(stream: ServerHttp2Stream, status: string, message: string): void {
  if (stream.destroyed || stream.closed) return;
  stream.respond({ ...HEADERS, "grpc-status": status, "grpc-message": message }, { endStream: true });
}
