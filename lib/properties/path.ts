import { isBag, isList, isSecret, own, unwrap, type Value } from "./value";

export type Segment = string | number;
export type Path = readonly Segment[];

export const WILDCARD = "*";

const INT64_LIMIT = 2n ** 63n;

/** The engine's lenient parser, quirks included. Undefined where the engine finds an error. */
export function parsePath(text: string): Path | undefined {
  if (text.startsWith(".")) return undefined;
  const token = /\.(?!$)|([^.[]+)|\["((?:\\"|\\(?!")|[^"\\])*)"\]|\[\*\]|\[([+-]?\d+)\]/y;
  const path: Segment[] = [];
  while (token.lastIndex < text.length) {
    const match = token.exec(text);
    if (!match) return undefined;
    const [whole, name, quoted, index] = match;
    if (name !== undefined) path.push(name);
    else if (quoted !== undefined) path.push(quoted.replaceAll('\\"', '"'));
    else if (index !== undefined) {
      if (BigInt(index) >= INT64_LIMIT || BigInt(index) < -INT64_LIMIT) return undefined;
      path.push(Number(BigInt(index)));
    } else if (whole !== ".") path.push(WILDCARD);
  }
  return path;
}

export function formatPath(path: Path): string {
  return path
    .map((segment, position) => {
      if (typeof segment === "number") return `[${segment}]`;
      if (segment === WILDCARD) return position === 0 ? WILDCARD : "[*]";
      if (/^[\w$-]+$/.test(segment)) return position === 0 ? segment : `.${segment}`;
      return `["${segment.replaceAll('"', '\\"')}"]`;
    })
    .join("");
}

/** Whether `path` is `pattern` or lies below it. */
export function covers(pattern: Path, path: Path): boolean {
  return pattern.length <= path.length && pattern.every((part, i) => part === WILDCARD || part === path[i]);
}

export const overlaps = (a: Path, b: Path): boolean => covers(a, b) || covers(b, a);

export function child(value: Value | undefined, segment: Segment): Value | undefined {
  const parent = unwrap(value);
  if (typeof segment === "number") return isList(parent) ? parent[segment] : undefined;
  return isBag(parent) ? own(parent, segment) : undefined;
}

export function valueAt(value: Value | undefined, path: Path): Value | undefined {
  return path.reduce(child, value);
}

/** The segments that lead one level down. */
export function segmentsOf(value: Value | undefined): Segment[] {
  const parent = unwrap(value);
  return isList(parent) ? [...parent.keys()] : isBag(parent) ? Object.keys(parent) : [];
}

/** Every path in `value` that `pattern` names. */
export function expand(value: Value | undefined, pattern: Path): Path[] {
  const [head, ...rest] = pattern;
  if (value === undefined) return [];
  if (head === undefined) return [[]];
  return (head === WILDCARD ? segmentsOf(value) : [head]).flatMap((segment) =>
    expand(child(value, segment), rest).map((tail) => [segment, ...tail]),
  );
}

/** Cuts a path where a secret begins in any of `values`: the keys inside a secret are secret too. */
export function publicPart(path: Path, values: readonly (Value | undefined)[]): Path {
  let level = values;
  for (const [depth, segment] of path.entries()) {
    if (level.some(isSecret)) return path.slice(0, depth);
    level = level.map((value) => child(value, segment));
  }
  return path;
}
