import { createServer, type ServerHttp2Stream } from "node:http2";
import type { AddressInfo } from "node:net";
import { CONTENT_TYPE, firstMessage, framed, SESSION_OPTIONS, STATUS, WINDOW_BYTES } from "./grpc";

export type Handler = (request: Buffer) => Uint8Array | Promise<Uint8Array>;

const HEADERS = { ":status": 200, "content-type": CONTENT_TYPE };
const OK = { "grpc-status": STATUS.ok };

/** Serves `handlers`, by paths such as `/pulumirpc.Analyzer/Analyze`, to this machine only. Returns the port. */
export function serveGrpc(handlers: ReadonlyMap<string, Handler>): Promise<number> {
  const server = createServer(SESSION_OPTIONS);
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
  const request = firstMessage(body);
  try {
    if (!handler) fail(stream, STATUS.unimplemented, "replace-guard has no such method.");
    else if (!request) fail(stream, STATUS.internal, "The request is compressed or cut short.");
    else succeed(stream, await handler(request.message));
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
  stream.end(framed(message));
}

function fail(stream: ServerHttp2Stream, status: number, message: string): void {
  if (stream.destroyed || stream.closed) return;
  stream.respond({ ...HEADERS, "grpc-status": status, "grpc-message": message }, { endStream: true });
}
