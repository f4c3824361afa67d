import type { Prior, Resource } from "../../model/resource";
import { child } from "../../properties/path";
import {
  ARCHIVE,
  ASSET,
  filterBag,
  isObject,
  isSecret,
  mapChildren,
  secret,
  SIGNATURE,
  withoutSecrets,
  type Bag,
  type Value,
} from "../../properties/value";
import { encodeStruct } from "../wire/struct";

export const providerConfigOf = (inputs: Bag) => filterBag(inputs, (key) => key !== "__internal");

export function diffRequest(
  old: Prior,
  { urn, name, type, inputs, ignoreChanges }: Resource,
  encode: (bag: Bag) => Uint8Array,
) {
  return {
    id: old.id,
    urn,
    name,
    type,
    ignoreChanges,
    olds: encode(old.outputs),
    oldInputs: encode(old.inputs),
    news: encode(inputs),
  };
}

/** As the engine sends it: assets by their hash alone, and secrets marked only for a provider that knows them. */
export function forProvider(bag: Bag, keepsSecrets: boolean): Uint8Array {
  const elide = (value: Value): Value => {
    const signature = isObject(value) ? value[SIGNATURE] : undefined;
    const isAsset = isObject(value) && (signature === ASSET || signature === ARCHIVE);
    return isAsset ? { [SIGNATURE]: signature, hash: value.hash ?? null } : mapChildren(value, elide);
  };
  return encodeStruct(elide(keepsSecrets ? bag : withoutSecrets(bag)) as Bag);
}

/** What was secret stays secret, even if the provider does not say so. */
export function secretLike(value: Value, before: Value | undefined): Value {
  if (isSecret(value)) return value;
  return isSecret(before)
    ? secret(value)
    : mapChildren(value, (part, key) => secretLike(part, child(before, key ?? "")));
}
