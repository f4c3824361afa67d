// Tells one cloud object from another across stacks, where nothing is known of the credentials that reach it.
// An id may be a mere name, which recurs in another account, region or cluster. So a resource has an identity only
// where state itself says which object it is, and otherwise is paired with nothing.
import { valueAt } from "../properties/path";
import { isOpaque, type Value } from "../properties/value";
import { isScopePath, physicalName } from "./physical-name";
import type { Prior } from "./resource";
import type { State } from "./state";
import { GLOBAL_IDENTITIES, hasUniqueId, isOwner, kindAndId, locatingPaths } from "./twins";

const ACCOUNT_KEY = /^(account(Id|Name)?|project|subscriptionId|owner|organization)$/;
const SERVER_KEY = /^(host|endpoint)$/;
/** A name that means the same machine wherever it is looked up: not an address, a tunnel or a cluster's service. */
const PUBLIC_HOST = /^(\w+:\/\/)?([\w-]+\.){2,}(?!(local|localhost|internal|svc)\b)[a-z]+([:/]|$)/i;

/** Equal for two resources only if they manage one object. Undefined if state does not tell. */
export function objectIdentity(old: Prior, state: State): string | undefined {
  if (!isOwner(old)) return undefined;
  const place = placeOf(old, state.get(old.provider));
  return place === undefined ? undefined : JSON.stringify([kindAndId(old), place]);
}

function placeOf(old: Prior, provider: Prior | undefined): Value | undefined {
  // As an input, an ARN names something else, such as the target of an event rule.
  const global = GLOBAL_IDENTITIES.filter((path) => valueAt(old.inputs, path) === undefined)
    .map((path) => valueAt(old.outputs, path))
    .find(isText);
  if (global !== undefined) return global;

  if (hasUniqueId(old)) return "";

  // Some providers give every resource of a type one id.
  const name = physicalName(old)?.value;
  if (!provider || !namesItsAccount(provider) || name === undefined || !old.id.includes(name)) return undefined;
  const config = Object.entries(provider.inputs).filter(([key]) => /^(port|endpoint)$/.test(key) || isScopePath([key]));
  const within = locatingPaths(old).map((path) => [path.join(), valueAt(old.inputs, path) ?? null] as const);
  const parts = [config, within].map((entries) => entries.toSorted(([a], [b]) => (a < b ? -1 : 1)));
  return parts.flat().some(([, value]) => isOpaque(value)) ? undefined : parts.map((one) => Object.fromEntries(one));
}

const isText = (value: Value | undefined): value is string => typeof value === "string" && value !== "";

const namesItsAccount = ({ inputs }: Prior): boolean =>
  Object.entries(inputs).some(
    ([key, value]) => isText(value) && (ACCOUNT_KEY.test(key) || (SERVER_KEY.test(key) && PUBLIC_HOST.test(value))),
  );
