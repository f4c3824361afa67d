// Generates property paths from a raw package schema. It shares no code with the pack, which it is there to check.
import fc from "fast-check";

interface TypeSpec {
  $ref?: string;
  items?: TypeSpec;
  additionalProperties?: TypeSpec;
}
type Fields = Record<string, TypeSpec>;

export interface PackageSchema {
  resources: Record<string, { inputProperties?: Fields; properties?: Fields; isComponent?: boolean }>;
  types: Record<string, { properties?: Fields }>;
}

/** `siblings` is set where the step is a field's name, and so can be misspelt. */
interface Step {
  text: string;
  siblings?: string[];
}

const TYPOS: ((name: string) => string)[] = [
  (name) => name.slice(0, -1),
  (name) => `${name}s`,
  (name) => name[0].toUpperCase() + name.slice(1),
  (name) => name.toLowerCase(),
  (name) => name.replace(/[A-Z]+/g, (capitals) => `_${capitals.toLowerCase()}`),
  (name) => name.replace(/^(.)(.)(.)/, "$1$3$2"),
];

const spell = (steps: Step[]) => steps.map(({ text, siblings }, i) => (siblings && i > 0 ? `.${text}` : text)).join("");

function pathsIn(schema: PackageSchema) {
  const then = (step: fc.Arbitrary<Step>, type: TypeSpec) =>
    fc.tuple(step, fc.oneof(fc.constant([]), { arbitrary: below(type), weight: 5 })).map(([a, b]) => [a, ...b]);
  const key = (...texts: string[]) => fc.constantFrom(...texts).map((text) => ({ text }));

  function field(fields: Fields, siblings = Object.keys(fields)): fc.Arbitrary<Step[]> {
    return fc.constantFrom(...Object.keys(fields)).chain((text) => then(fc.constant({ text, siblings }), fields[text]));
  }

  function below({ $ref, items, additionalProperties }: TypeSpec): fc.Arbitrary<Step[]> {
    if (items) return then(key("[0]", "[3]", "[*]"), items);
    if (additionalProperties) return then(key(".team", '["shop.test/team"]', ".*"), additionalProperties);
    const fields = schema.types[$ref?.replace("#/types/", "") ?? ""]?.properties;
    return fields ? field(fields) : fc.constant([]);
  }

  const custom = Object.entries(schema.resources).filter(([, spec]) => !spec.isComponent && spec.inputProperties);
  return fc.constantFrom(...custom).chain(([type, { inputProperties = {}, properties }]) => {
    const steps = field(inputProperties, Object.keys({ ...inputProperties, ...properties }));
    return fc.record({ type: fc.constant(type), steps });
  });
}

function misspell(steps: Step[]) {
  const typos = steps.flatMap(({ text, siblings }, i) => {
    const wrong = siblings ? TYPOS.map((typo) => typo(text)).filter((name) => name && !siblings.includes(name)) : [];
    return wrong.map((name) => spell(steps.with(i, { text: name, siblings })));
  });
  return fc.constantFrom(...typos);
}

/** Distinct pairs of a type and a path. */
export function samplePaths(schema: PackageSchema, spelling: "valid" | "misspelt", count: number, seed: number) {
  const paths = pathsIn(schema).chain(({ type, steps }) =>
    fc.record({ type: fc.constant(type), path: spelling === "valid" ? fc.constant(spell(steps)) : misspell(steps) }),
  );
  const samples = fc.sample(paths, { seed, numRuns: count * 5, unbiased: true });
  return [...new Map(samples.map((sample) => [`${sample.type} ${sample.path}`, sample])).values()].slice(0, count);
}
