import { parse } from "protobufjs";
import { lazy } from "../../util/memo";

export interface Codec<Message> {
  readonly encode: (message: Partial<Message>) => Buffer;
  readonly decode: (bytes: Uint8Array) => Message;
}

export interface Entry<V> {
  readonly key: string;
  readonly value: V;
}

/**
 * Codecs for the fields of Pulumi's messages that the pack uses. A Struct is declared as `bytes` and a map as a list of
 * entries: on the wire they are the same.
 */
export function codecs(definitions: string): <Message>(name: string) => Codec<Message> {
  const root = lazy(() => parse(`syntax = "proto3"; ${definitions}`, { keepCase: true }).root);
  return <Message>(name: string): Codec<Message> => {
    const type = lazy(() => root().lookupType(name));
    return {
      encode: (message) => Buffer.from(type().encode(message).finish()),
      decode: (bytes) => type().decode(bytes) as Message,
    };
  };
}
