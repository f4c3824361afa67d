// Generates accidents that one program can hold side by side, each with the kind of advice that should undo it.
import fc from "fast-check";
import { formatPath, type Path } from "../../lib/properties/path";

const [GUARDED, PLAIN] = ["aws:rds/instance:Instance", "acme:index:Site"];
const text = { type: "string" };
const object = (name: string) => ({ $ref: `#/types/x:index:${name}` });
const inputProperties = {
  ...{ purpose: text, name: text, bootScript: text, labels: { type: "object", additionalProperties: text } },
  ...{ properties: object("Properties"), originGroups: { type: "array", items: object("Origin") } },
};
const rules = { forceNew: Object.keys(inputProperties), autoName: "name" };

export const script = {
  types: { [GUARDED]: rules, [PLAIN]: rules },
  schema: {
    resources: { [GUARDED]: { inputProperties }, [PLAIN]: { inputProperties } },
    types: {
      "x:index:Properties": { properties: { skuName: text } },
      "x:index:Origin": { properties: { originPath: text } },
    },
  },
};

export interface Accident {
  kind: "alias" | "ignore" | "respell" | "approve";
  /** The resources whose finding or options the advice is in. */
  names: string[];
  before: string;
  /** With a `/*name*\/` where an option is pasted. `entry` is code for the `ignoreChanges` entry, once respelt. */
  after: (entry?: string) => string;
}

const PATHS: Path[] = [
  ["bootScript"],
  ["labels", "example.io/owner"],
  ["properties", "skuName"],
  ["originGroups", 0, "originPath"],
];

const nested = ([head, ...rest]: Path, value: unknown): unknown =>
  head === undefined ? value : typeof head === "number" ? [nested(rest, value)] : { [head]: nested(rest, value) };

const declare = (type: string, name: string, inputs: object, options = "") =>
  `new Custom("${type}", "${name}", ${JSON.stringify(inputs)}, { ${options} /*${name}*/ });`;
const component = (name: string, type = "acme:index:Store") =>
  `new Component("${type}", "${name}", {}, { /*${name}*/ })`;

const HARMLESS_EDITS: [unknown, unknown][] = [
  ["UKSouth", "uksouth"],
  ["run", "run\n"],
  ['{"a":1,"b":2}', '{ "b": 2, "a": 1 }'],
  ["a,b,c", "c,a,b"],
  [
    ["a", "b"],
    ["b", "a"],
  ],
];

const eachName = (path: Path, change: (name: string) => string) =>
  formatPath(path.map((part) => (typeof part === "string" && !part.includes(".") ? change(part) : part)));

/** Each gives an entry that the engine skips, or the path unchanged where it has nothing to misspell. */
const MISSPELLINGS: ((path: Path) => string)[] = [
  (path) => eachName(path, (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)),
  (path) => eachName(path, (name) => name[0].toUpperCase() + name.slice(1)),
  (path) => eachName(path, (name) => name + name.at(-1)),
  (path) => path.join("."),
  (path) => path.filter((part) => typeof part === "string").join("."),
  (path) => formatPath(path).replace(/\[(".*")\]/, ".$1"),
  (path) => formatPath(path).replaceAll('"', "'"),
  (path) => (path[0] === "labels" ? path.join(".").replace(/\.(?=io)/, "\\.") : String(path.at(-1))),
];

interface Choices {
  type: string;
  path: Path;
  variant: number;
}

const KINDS: Record<Accident["kind"], (id: string, choices: Choices) => Omit<Accident, "kind">> = {
  alias(id, { type, variant }) {
    const one = (name: string, options = "", inputs = {}) => declare(type, name, { purpose: id, ...inputs }, options);
    const inside = (parent: string, componentType?: string) =>
      `{ const parent = ${component(parent, componentType)}; ${one(`${parent}-a`, "parent,")} ${one(`${parent}-b`, "parent,", { bootScript: "b" })} }`;
    const named = { name: `${id}-1a2b3c4` };
    const moves: [names: string[], before: string, after: string][] = [
      [[`new-${id}`], one(id), one(`new-${id}`)],
      [[`new-${id}`], one(id, "", named), one(`new-${id}`, "", named)],
      [[id], one(id), one(id, `parent: ${component(`${id}-home`)},`)],
      [[id], one(id, `parent: ${component(`${id}-home`)},`), one(id)],
      [[`new-${id}`], inside(id), inside(`new-${id}`)],
      [[id], inside(id), inside(id, "acme:web:Store")],
      [[`app-${id}`, `app-${id}-dlq`], one(id) + one(`${id}-dlq`), one(`app-${id}-dlq`) + one(`app-${id}`)],
    ];
    const [names, before, after] = moves[variant % moves.length];
    return { names, before, after: () => after };
  },
  ignore(id, { type, path, variant }) {
    const [before, after] = HARMLESS_EDITS[variant % HARMLESS_EDITS.length].map((value) =>
      declare(type, id, { purpose: id, ...(nested(path, value) as object) }),
    );
    return { names: [id], before, after: () => after };
  },
  respell(id, { type, path, variant }) {
    const entries = MISSPELLINGS.map((misspell) => misspell(path)).filter((entry) => entry !== formatPath(path));
    const withValue = (value: string, entry = JSON.stringify(entries[variant % entries.length])) =>
      declare(type, id, { purpose: id, ...(nested(path, value) as object) }, `ignoreChanges: [${entry}],`);
    return { names: [id], before: withValue("old", ""), after: (entry) => withValue("new", entry) };
  },
  approve(id, { path, variant }) {
    // Each has a name of its own, so that one that is removed is not taken for the former self of another.
    const withValue = (value: string) =>
      declare(GUARDED, id, { purpose: id, name: id, ...(nested(path, value) as object) });
    return { names: [id], before: withValue("old"), after: () => (variant % 3 === 0 ? "" : withValue("new")) };
  },
};

export function generateAccidents(seed: number, perKind: number): Accident[] {
  const choices = fc.record({ type: fc.constantFrom(GUARDED, PLAIN), path: fc.constantFrom(...PATHS) });
  return (Object.keys(KINDS) as Accident["kind"][]).flatMap((kind, position) =>
    fc
      .sample(choices, { seed: seed + position, numRuns: perKind, unbiased: true })
      .map((chosen, variant) => ({ kind, ...KINDS[kind](`${kind}${variant}x`, { ...chosen, variant }) })),
  );
}
