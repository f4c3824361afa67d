// Property values in their wire form, and paths into them. Shares nothing with the pack, so that they cannot share a bug.
const SIGNATURE = "4dabf18193072939515e22adb298388d";
const SECRET = "1b47061264138c4ac30d75fd1eb44270";
const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

const isSecret = (value) => value?.[SIGNATURE] === SECRET;
const reveal = (value) => (isSecret(value) ? reveal(value.value) : value);
const isContainer = (value) => typeof value === "object" && value !== null && !(SIGNATURE in value);
const child = (value, key) => (isContainer(value) && Object.hasOwn(value, key) ? value[key] : undefined);

/** `a.b[0]["c.d"][*]` gives `["a", "b", 0, "c.d", "*"]`. */
function parsePath(text) {
  const steps = text.matchAll(/\["(.*?)"\]|\[(\d+)\]|[^.[\]]+/g);
  return [...steps].map(([bare, quoted, index]) => quoted ?? (index ? Number(index) : bare));
}

function formatPath(path) {
  const step = (key) =>
    typeof key === "number" ? `[${key}]` : /^\w+$/.test(key) ? `.${key}` : `["${key.replaceAll('"', '\\"')}"]`;
  return path.map(step).join("").replace(/^\./, "");
}

/** Whether one path leads into the other. */
const overlaps = (pattern, path) => pattern.every((key, i) => i >= path.length || key === "*" || key === path[i]);
const covers = (pattern, path) => pattern.length <= path.length && overlaps(pattern, path);

/** Every value at `path`. An unknown stands for whatever may be below it. */
function select(wrapped, path) {
  const value = reveal(wrapped);
  if (value === undefined) return [];
  if (path.length === 0 || value === UNKNOWN) return [value];
  const [key, ...rest] = path;
  const children = key === "*" && isContainer(value) ? Object.values(value) : [child(value, key)];
  return children.flatMap((item) => select(item, rest));
}

/** A copy of `value` with `edit` applied at `path`. Missing parents are made only if the edit gives a value. */
function editAt(value, path, edit) {
  if (isSecret(value)) return { ...value, value: editAt(value.value, path, edit) };
  if (value === UNKNOWN) return value;
  if (path.length === 0) return edit(value);
  const [step, ...rest] = path;
  let copy = structuredClone(value);
  for (const key of step === "*" ? Object.keys(value ?? {}) : [step]) {
    const edited = editAt(child(value, key), rest, edit);
    if (edited !== undefined) (copy ??= {})[key] = edited;
  }
  return copy;
}

module.exports = {
  UNKNOWN,
  child,
  covers,
  editAt,
  formatPath,
  isContainer,
  isSecret,
  overlaps,
  parsePath,
  reveal,
  select,
};
