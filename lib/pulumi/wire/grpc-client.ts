import {
  connect,
  constants,
  type ClientHttp2Session,
  type ClientHttp2Stream,
  type IncomingHttpHeaders,
} from "node:http2";
import { unescape } from "node:querystring";
import { Readable } from "node:stream";
import { CONTENT_TYPE, firstMessage, framed, SESSION_OPTIONS, STATUS, WINDOW_BYTES } from "./grpc";

/** The engine's own limit. */
const MAX_RESPONSE_BYTES = 400 * 2 ** 20;

export interface CallFailure {
  readonly code: number;
  /** The server's words, which may quote a value. */
  readonly details: string;
}

export type CallResult = { readonly response: Buffer } | { readonly failure: CallFailure };

const failed = (code: number, details = ""): CallResult => ({ failure: { code, details } });

/** Calls a gRPC server on a port of this machine. It keeps the process alive only while a call is under way. */
export class GrpcClient {
  private session?: ClientHttp2Session;

  constructor(private readonly port: string) {}

  /** Never rejects. A server that cannot be reached, or that goes away in mid-call, counts as `unavailable`. */
  call(path: string, request: Uint8Array, timeoutMs: number): Promise<CallResult> {
    return new Promise<CallResult>((resolve) => {
      const stream = this.open(path, request);
      const giveUp = (code: number) => {
        resolve(failed(code));
        stream.close(constants.NGHTTP2_CANCEL);
      };
      const deadline = setTimeout(giveUp, timeoutMs, STATUS.deadlineExceeded);
      const chunks: Buffer[] = [];
      let size = 0;
      let last: IncomingHttpHeaders = {};
      // The status is in the trailers or, where the response has no message, in the headers.
      const note = (headers: IncomingHttpHeaders) => (last = headers);
      stream.on("response", note).on("trailers", note);
      stream.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size > MAX_RESPONSE_BYTES) giveUp(STATUS.resourceExhausted);
        else chunks.push(chunk);
      });
      stream.on("close", () => {
        clearTimeout(deadline);
        resolve(resultOf(last, Buffer.concat(chunks.splice(0))));
      });
    }).catch(() => failed(STATUS.unavailable));
  }

  /** The messages of a method that streams its response. They end when the call does, for whatever reason. */
  callStreaming(path: string, request: Uint8Array, decode: (message: Buffer) => unknown): Readable {
    const open = () => this.open(path, request) as AsyncIterable<Buffer>;
    async function* messages() {
      let unread: Buffer = Buffer.alloc(0);
      for await (const chunk of open()) {
        unread = Buffer.concat([unread, chunk]);
        for (let next = firstMessage(unread); next; next = firstMessage(unread)) {
          unread = next.rest;
          yield decode(next.message);
        }
      }
    }
    return Readable.from(messages());
  }

  private open(path: string, request: Uint8Array): ClientHttp2Stream {
    const headers = { ":method": "POST", ":path": path, "content-type": CONTENT_TYPE, te: "trailers" };
    const stream = this.connected().request(headers);
    // A broken call ends with no status, and that is what is reported.
    return stream.on("error", () => undefined).end(framed(request));
  }

  private connected(): ClientHttp2Session {
    if (this.session && !this.session.closed && !this.session.destroyed) return this.session;
    const session = connect(`http://127.0.0.1:${this.port}`, SESSION_OPTIONS, () => {
      if (!session.destroyed) session.setLocalWindowSize(WINDOW_BYTES);
    });
    session.on("error", () => undefined).unref();
    return (this.session = session);
  }
}

function resultOf(headers: IncomingHttpHeaders, body: Buffer): CallResult {
  const code = Number(headers["grpc-status"] ?? STATUS.unavailable);
  if (code !== STATUS.ok) return failed(code, unescape(String(headers["grpc-message"] ?? "")));
  const response = firstMessage(body)?.message;
  return response ? { response } : failed(STATUS.internal);
}
