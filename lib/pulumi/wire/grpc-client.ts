import type { Readable } from "node:stream";
import { Client, credentials, status } from "@grpc/grpc-js";

const OPTIONS = {
  // The engine's own limit.
  "grpc.max_receive_message_length": 400 * 2 ** 20,
  "grpc.enable_http_proxy": 0,
  // A plugin that has gone does not come back.
  "grpc.enable_retries": 0,
};

export interface CallFailure {
  readonly status: keyof typeof status;
  /** The server's words, which may quote a value. */
  readonly details: string;
}

type CallResult = { readonly response: Buffer } | { readonly failure: CallFailure };

const asIs = (bytes: Buffer) => bytes;

/** Calls a plugin on a port of this machine, with messages that are encoded already. */
export class GrpcClient {
  private readonly client: Client;

  constructor(port: string) {
    this.client = new Client(`ipv4:127.0.0.1:${port}`, credentials.createInsecure(), OPTIONS);
  }

  call(path: string, request: Buffer, timeoutMs: number): Promise<CallResult> {
    return new Promise((resolve) => {
      const deadline = Date.now() + timeoutMs;
      this.client.makeUnaryRequest(path, asIs, asIs, request, { deadline }, (error, response = Buffer.alloc(0)) => {
        resolve(
          error
            ? { failure: { status: status[error.code] as keyof typeof status, details: error.details } }
            : { response },
        );
      });
    });
  }

  /** The messages of a method that streams its response. */
  callStreaming(path: string, request: Buffer, decode: (message: Buffer) => unknown): Readable {
    return this.client.makeServerStreamRequest(path, asIs, decode, request);
  }
}
