// As much of a gRPC server as the engine needs: single uncompressed messages over HTTP/2, on this machine. The engine calls
// twice for each resource, and `npm run bench -- grpc` shows that @grpc/grpc-js would add 0.3 s at 1,000 resources.
import { createServer, type ServerHttp2Stream } from "node:http2";
import type { AddressInfo } from "node:net";

const STATUS = { ok: 0, unimplemented: 12, internal: 13 };

/** One message may hold a whole stack. With HTTP/2's default of 64 kB, its sender would keep pausing. */
const WINDOW_BYTES = 16 * 2 ** 20;

/** Before each message: one byte that says whether it is compressed, and four for its length. */
const PREFIX_BYTES = 5;

export type Handler = (request: Buffer) => Uint8Array | Promise<Uint8Array>;

const HEADERS = { ":status": 200, "content-type": "application/grpc" };
const OK = { "grpc-status": STATUS.ok };

/** Serves `handlers`, by paths such as `/pulumirpc.Analyzer/Analyze`, to this machine only. Returns the port. */
export function serveGrpc(handlers: ReadonlyMap<string, Handler>): Promise<number> {
  const server = createServer({ maxSessionMemory: 1024, settings: { initialWindowSize: WINDOW_BYTES } });
  server.on("session", (session) => {
    session.setLocalWindowSize(WINDOW_BYTES);
  });
  server.on("stream", (stream: ServerHttp2Stream, headers) => {
    const chunks: Buffer[] = [];
    // A call that its client cancels ends with an error on its stream.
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
  const isWhole = body.length >= PREFIX_BYTES && body[0] === 0 && body.readUInt32BE(1) === body.length - PREFIX_BYTES;
  try {
    if (!handler) fail(stream, STATUS.unimplemented, "replace-guard has no such method.");
    else if (!isWhole) fail(stream, STATUS.internal, "The request is compressed or cut short.");
    else succeed(stream, await handler(body.subarray(PREFIX_BYTES)));
  } catch {
    // An error's own text may quote a value.
    fail(stream, STATUS.internal, "replace-guard met an error of its own.");
  }
}

function succeed(stream: ServerHttp2Stream, message: Uint8Array): void {
  stream.respond(HEADERS, { waitForTrailers: true });
  stream.once("wantTrailers", () => {
    stream.sendTrailers(OK);
  });
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  stream.end(Buffer.concat([prefix, message]));
}

function fail(stream: ServerHttp2Stream, status: number, message: string): void {
  if (stream.destroyed || stream.closed) return;
  stream.respond({ ...HEADERS, "grpc-status": status, "grpc-message": message }, { endStream: true });
}
