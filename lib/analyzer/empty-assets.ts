// An empty asset travels as a hash alone. The SDK throws on that, and its `Remediate` then never answers.
import {
  ARCHIVE,
  ASSET,
  contains,
  isList,
  isObject,
  mapBag,
  SIGNATURE,
  type Bag,
  type Value,
} from "../properties/value";
import { decodeStruct, encodeStruct } from "../pulumi/wire/struct";
import { rawStackMessage, resourceMessage } from "./messages";

const hasAssets = (bytes: Buffer) => bytes.includes(ASSET) || bytes.includes(ARCHIVE);

const isEmptyAsset = (value: Value) =>
  isObject(value) &&
  (value[SIGNATURE] === ASSET || value[SIGNATURE] === ARCHIVE) &&
  [value.path, value.text, value.uri, value.assets].every((source) => !source);

function mend(value: Value): Value {
  if (isList(value)) return value.map(mend);
  if (!isObject(value)) return value;
  return isEmptyAsset(value) ? { ...value, uri: "data:," } : mapBag(value, mend);
}

/** Appends a second `properties` field: the SDK's reader lets the last one win, and the rest stays as it came. */
export function withEmptyAssetsMended(resource: Buffer): Buffer {
  const properties = hasAssets(resource) ? decodeStruct(resourceMessage.decode(resource).properties) : {};
  if (!contains(properties, isEmptyAsset)) return resource;
  return Buffer.concat([resource, resourceMessage.encode({ properties: encodeStruct(mend(properties) as Bag) })]);
}

export function withStackMended(stack: Buffer): Buffer {
  if (!hasAssets(stack)) return stack;
  const { resources } = rawStackMessage.decode(stack);
  return rawStackMessage.encode({ resources: resources.map((bytes) => withEmptyAssetsMended(Buffer.from(bytes))) });
}
