/** A property value as it travels between the engine and a plugin. */
export type Value = null | boolean | number | string | readonly Value[] | Bag;
export interface Bag {
  readonly [key: string]: Value;
}

/** The key under which Pulumi marks an object as a secret, an asset or an archive. */
export const SIGNATURE = "4dabf18193072939515e22adb298388d";
export const SECRET = "1b47061264138c4ac30d75fd1eb44270";
export const ASSET = "c44067f5952c0a294b673a41bacd8c17";
export const ARCHIVE = "0def7320c3a5731c473e5ecbe6d01bc7";
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** Pulumi has one marker for each type of unknown value. */
const UNKNOWNS = new Set<Value | undefined>([
  UNKNOWN,
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
]);

/** A secret whose value was not decrypted. */
export const SEALED: Bag = { [SIGNATURE]: SECRET };

/** Readers put TOO_DEEP in place of what lies deeper, so that no later walk can overflow the stack. */
export const MAX_DEPTH = 400;
export const TOO_DEEP: Bag = { [SIGNATURE]: "too deep" };

export const secret = (value: Value): Bag => ({ [SIGNATURE]: SECRET, value });

export const isList = (value: Value | undefined): value is readonly Value[] => Array.isArray(value);

export const isObject = (value: unknown): value is Bag =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** An object with keys of its own: not a secret, an asset or another signed value. */
export const isBag = (value: Value | undefined): value is Bag => isObject(value) && value[SIGNATURE] === undefined;

const signatureOf = (value: Value | undefined): Value | undefined => (isObject(value) ? value[SIGNATURE] : undefined);

export const isSecret = (value: Value | undefined): boolean => signatureOf(value) === SECRET;

export const isUnknown = (value: Value | undefined): boolean =>
  typeof value === "string" && value.length === UNKNOWN.length && UNKNOWNS.has(value);

/** Whether its content cannot be read. */
export const isOpaque = (value: Value | undefined): boolean => value === SEALED || value === TOO_DEEP;

/** Keys come from users, so `constructor` and `__proto__` must not reach the prototype. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** The value inside any secrets around it. */
export function unwrap(value: Value | undefined): Value | undefined {
  while (isObject(value) && value !== SEALED && value[SIGNATURE] === SECRET) value = value.value;
  return value;
}

export function contains(value: Value | undefined, test: (part: Value) => boolean): boolean {
  if (value === undefined) return false;
  if (test(value)) return true;
  return typeof value === "object" && value !== null && Object.values(value).some((part) => contains(part, test));
}

export const hasUnknown = (value: Value | undefined): boolean => contains(value, isUnknown);
export const hasSealed = (value: Value | undefined): boolean => contains(value, (part) => part === SEALED);

export function mapBag(bag: Bag, change: (value: Value, key: string) => Value): Bag {
  return Object.fromEntries(Object.entries(bag).map(([key, value]) => [key, change(value, key)]));
}

export function filterBag(bag: Bag, keep: (key: string, value: Value) => boolean): Bag {
  return Object.fromEntries(Object.entries(bag).filter(([key, value]) => keep(key, value)));
}

/** Applies `change` one level down: to a list's members, a bag's values or a secret's content. */
export function mapChildren(value: Value, change: (child: Value, key: string | number | undefined) => Value): Value {
  if (isList(value)) return value.map(change);
  if (isBag(value)) return mapBag(value, change);
  return isSecret(value) && !isOpaque(value) ? secret(change(unwrap(value) ?? null, undefined)) : value;
}

export function withoutSecrets(value: Value): Value {
  return mapChildren(unwrap(value) ?? null, withoutSecrets);
}

/** Every text in a value that is not empty, those inside secrets included. */
export function strings(value: Value | undefined): string[] {
  const inner = unwrap(value);
  if (typeof inner === "string") return inner === "" ? [] : [inner];
  return isList(inner) || isBag(inner) ? Object.values(inner).flatMap(strings) : [];
}

/** Keys that providers and the engine keep for themselves. */
export const isInternalKey = (key: string): boolean => key.startsWith("__");
