// As much of gRPC as Pulumi's plugins use: uncompressed messages over HTTP/2, on this machine. @grpc/grpc-js takes
// longer to load than all the rest of the pack, and several times as long for each call.

export const STATUS = {
  ok: 0,
  cancelled: 1,
  deadlineExceeded: 4,
  resourceExhausted: 8,
  unimplemented: 12,
  internal: 13,
  unavailable: 14,
} as const;

export const CONTENT_TYPE = "application/grpc";

/** One message may hold a whole stack or schema. With HTTP/2's default of 64 kB, its sender would keep pausing. */
export const WINDOW_BYTES = 16 * 2 ** 20;

export const SESSION_OPTIONS = { maxSessionMemory: 1024, settings: { initialWindowSize: WINDOW_BYTES } };

/** Before each message: one byte that says whether it is compressed, and four for its length. */
const PREFIX_BYTES = 5;

export function framed(message: Uint8Array): Buffer {
  const body = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  body.writeUInt8(0, 0);
  body.writeUInt32BE(message.length, 1);
  body.set(message, PREFIX_BYTES);
  return body;
}

/** Undefined until the whole message has arrived, and for a compressed one. */
export function firstMessage(body: Buffer): { message: Buffer; rest: Buffer } | undefined {
  if (body.length < PREFIX_BYTES || body[0] !== 0) return undefined;
  const end = PREFIX_BYTES + body.readUInt32BE(1);
  return body.length < end ? undefined : { message: body.subarray(PREFIX_BYTES, end), rest: body.subarray(end) };
}
