// google.protobuf.Struct, read and written directly: the SDK's classes are several times slower and lose `__proto__`.
import { Reader, Writer } from "protobufjs/minimal";
import { isList, MAX_DEPTH, TOO_DEEP, type Bag, type Value } from "../../properties/value";

/** Each is a field number and a wire type. */
const TAG = {
  null: 8,
  number: 17,
  string: 26,
  bool: 32,
  struct: 42,
  list: 50,
  member: 10,
  key: 10,
  value: 18,
} as const;

export function decodeStruct(bytes: Uint8Array | null | undefined): Bag {
  return bytes ? readStruct(Reader.create(bytes), bytes.length, 0) : {};
}

const endOf = (reader: Reader) => {
  const length = reader.uint32();
  return reader.pos + length;
};

function readStruct(reader: Reader, end: number, depth: number): Bag {
  const entries: [string, Value][] = [];
  while (reader.pos < end) {
    reader.uint32();
    const entryEnd = endOf(reader);
    const entry: [string, Value] = ["", null];
    while (reader.pos < entryEnd) {
      if (reader.uint32() === TAG.key) entry[0] = reader.string();
      else entry[1] = readValue(reader, depth + 1);
    }
    entries.push(entry);
  }
  // Go writes keys in random order. Sorted, they read alike on every run and share one layout in memory.
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

function readValue(reader: Reader, depth: number): Value {
  const end = endOf(reader);
  const tag = reader.pos < end ? reader.uint32() : TAG.null;
  let value: Value = null;
  if (tag === TAG.string) value = reader.string();
  else if (tag === TAG.number) value = reader.double();
  else if (tag === TAG.bool) value = reader.bool();
  else if (tag !== TAG.null && depth > MAX_DEPTH) value = TOO_DEEP;
  else if (tag === TAG.struct) value = readStruct(reader, endOf(reader), depth);
  else if (tag === TAG.list) value = readList(reader, endOf(reader), depth);
  reader.pos = end;
  return value;
}

function readList(reader: Reader, end: number, depth: number): Value[] {
  const members: Value[] = [];
  while (reader.pos < end) {
    reader.uint32();
    members.push(readValue(reader, depth + 1));
  }
  return members;
}

export function encodeStruct(bag: Bag): Uint8Array {
  const writer = Writer.create();
  writeStruct(writer, bag);
  return writer.finish();
}

function writeStruct(writer: Writer, bag: Bag): void {
  for (const [key, value] of Object.entries(bag)) {
    writer.uint32(TAG.member).fork().uint32(TAG.key).string(key).uint32(TAG.value);
    writeValue(writer, value);
    writer.ldelim();
  }
}

function writeValue(writer: Writer, value: Value): void {
  writer.fork();
  if (value === null) writer.uint32(TAG.null).uint32(0);
  else if (typeof value === "string") writer.uint32(TAG.string).string(value);
  else if (typeof value === "number") writer.uint32(TAG.number).double(value);
  else if (typeof value === "boolean") writer.uint32(TAG.bool).bool(value);
  else {
    writer.uint32(isList(value) ? TAG.list : TAG.struct).fork();
    if (isList(value)) for (const member of value) writeValue(writer.uint32(TAG.member), member);
    else writeStruct(writer, value);
    writer.ldelim();
  }
  writer.ldelim();
}
