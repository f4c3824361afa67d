// Holds what `replace-guard explain` says of an input against what the engine plans for an edit of it.
import { isDeepStrictEqual } from "node:util";
import { overlaps, parsePath } from "../../testbed/provider/values";
import type { Edit } from "./edit";
import type { Run } from "./score";

interface Difference {
  path: (string | number)[];
  kind: "value" | "members" | "order" | "left out" | "made secret";
  next?: unknown;
}

// A reference or a secret, such as `{ $ref }`, is one value.
const isContainer = (value) => typeof value === "object" && value !== null && !Object.keys(value)[0]?.startsWith("$");
const sorted = (list: unknown[]) => list.map((member) => JSON.stringify(member)).sort();

function differences(old, next, path: Difference["path"] = []): Difference[] {
  if (isDeepStrictEqual(old, next)) return [];
  if (isDeepStrictEqual({ $secret: old }, next)) return [{ path, kind: "made secret" }];
  if (![old, next].every((value) => value === undefined || isContainer(value)))
    return [{ path, kind: next === undefined ? "left out" : "value", next }];
  const isList = Array.isArray(old ?? next);
  if (isList && old && next && isDeepStrictEqual(sorted(old), sorted(next))) return [{ path, kind: "order" }];
  const inside = Object.keys({ ...old, ...next }).flatMap((key) =>
    differences(old?.[key], next?.[key], [...path, isList ? Number(key) : key]),
  );
  return isList && old?.length !== next?.length ? [{ path, kind: "members" }, ...inside] : inside;
}

const differencesIn = ({ before, after }: Edit) => differences(before[0].inputs, after[0].inputs);

/** The edits that change inputs of a resource, and neither its options nor the CLI's flags. */
export function inputEdits(edits: Edit[]) {
  const apartFromInputs = (spec) => ({ ...spec, inputs: undefined });
  return edits.filter(
    (edit) =>
      !edit.before[0].type.startsWith("pulumi:providers:") &&
      isDeepStrictEqual(apartFromInputs(edit.before[0]), apartFromInputs(edit.after[0])) &&
      differencesIn(edit).length > 0,
  );
}

export function explainArguments(edits: Edit[]) {
  const inputs = new Set(edits.flatMap(differencesIn).map(({ path }) => String(path[0])));
  return [
    "explain",
    ...edits.map(({ name }) => name),
    "--format=json",
    ...[...inputs].map((name) => `--input=${name}`),
  ];
}

/** What the remarks on an input make of its effect, for one difference. */
function effectOn(input, { path, kind, next }: Difference, { inputs, outputs }) {
  const [stored, reported] = [inputs, outputs].map((bag) => path.reduce((value, key) => value?.[key], bag));
  const isHarmless =
    input.ignored ||
    input.ignoredParts.some((part) => overlaps(parsePath(part), path)) ||
    (kind === "order" && input.unordered) ||
    (kind === "left out" && input.unlessLeftOut) ||
    (kind === "made secret" && !input.evenIfMadeSecret) ||
    (kind === "value" && next === (stored ?? reported) && !input.evenIfSpeltOut);
  return isHarmless ? "in-place" : input.effect;
}

/** What a reader of the explanation would expect of the edit. */
function expectedOf(edit: Edit, inputs, old) {
  const applies = (input, { path, kind }: Difference) => {
    const pattern = parsePath(input.path);
    if (input.scope === "members")
      return kind === "members" && overlaps(pattern, path) && pattern.length >= path.length;
    return overlaps(pattern, path) && (kind !== "members" || pattern.length <= path.length);
  };
  const effects = differencesIn(edit).flatMap((difference) =>
    inputs.filter((input) => applies(input, difference)).map((input) => effectOn(input, difference, old)),
  );
  return ["replaces", "depends-on-value", "not-known", "in-place"].find((effect) => effects.includes(effect));
}

/** "Depends on the value" and "not known" count as disagreements: neither tells the reader what the engine will do. */
export function scoreExplanations(edits: Edit[], resources, deployed, plan: Run) {
  const names = { agrees: [], disagrees: [] } as Record<string, string[]>;
  for (const edit of edits) {
    const { urn, inputs } = resources.find(({ name }) => name === edit.name);
    const expected = expectedOf(
      edit,
      inputs,
      deployed.find((old) => old.urn === urn),
    );
    const planned = plan.replaced.includes(edit.name) ? "replaces" : "in-place";
    if (expected === planned) names.agrees.push(edit.name);
    else names.disagrees.push(`${edit.name} (explain: ${expected ?? "nothing"}; engine: ${planned})`);
  }
  return { inputEdits: edits.map(({ name }) => name), ...names };
}
