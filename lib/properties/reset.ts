import { child, parsePath, WILDCARD, type Path } from "./path";
import { isBag, isList, isSecret, secret, unwrap, type Bag, type Value } from "./value";

/** The inputs after the engine has applied `ignoreChanges`: old values copied over new ones. */
export function ignoring(entries: readonly string[], old: Bag, next: Bag): Bag {
  const paths = entries.map(parsePath).filter((path): path is Path => path !== undefined && path.length > 0);
  return paths.reduce((inputs, path) => reset(path, old, inputs) as Bag, next);
}

function reset([head, ...rest]: Path, old: Value | undefined, next: Value | undefined): Value | undefined {
  if (head === undefined) return old;
  const [before, after] = [unwrap(old), unwrap(next)];
  const named = (segment: string | number) => head === WILDCARD || head === segment;
  const below = (segment: string | number) => {
    const was = child(old, segment);
    // What is copied out of a secret stays one.
    const leavesSecret = was !== undefined && isSecret(old) && !isSecret(next) && !isSecret(was);
    return reset(rest, leavesSecret ? secret(was) : was, child(next, segment));
  };

  let result: Value;
  if (isList(after) && isList(before)) {
    result = after.map((member, i) => (named(i) && i < before.length ? (below(i) ?? null) : member));
  } else if (isBag(after) && (isBag(before) || (rest.length === 0 && head !== WILDCARD))) {
    const keys = new Set([...Object.keys(after), ...(isBag(before) ? Object.keys(before) : [])]);
    // An inner wildcard visits the old keys only.
    const visits = (key: string) => named(key) && (head !== WILDCARD || !rest.length || child(old, key) !== undefined);
    const entries = [...keys].map((key) => [key, visits(key) ? below(key) : child(next, key)] as const);
    result = Object.fromEntries(entries.filter((entry): entry is [string, Value] => entry[1] !== undefined));
  } else return next;
  return isSecret(next) ? secret(result) : result;
}
