import { fold } from "../../lib/util/near-miss";
import { formatPath, parsePath, WILDCARD, type Path } from "../../lib/properties/path";
import { findOutputOnly } from "./output-only";
import { Place } from "./place";
import { hasStrayQuoting, respell, respellAtOtherDepth, respellLoosely, type Typos } from "./respell";
import { isInternalKey } from "../../lib/properties/value";
import type { Plan } from "../../lib/model/plan";
import type { Goal } from "../../lib/model/resource";
import { isProviderType } from "../../lib/model/urn";

export type Defect =
  | "unparsable"
  | "stray-quoting"
  | "other-depth"
  | "negative-index"
  | "no-such-property"
  | "inside-string"
  | "output-only"
  | "own-name"
  | "several"
  | "not-a-glob";

export interface DeadEntry {
  readonly entry: string;
  readonly defect: Defect;
  /** Spellings that were checked to resolve among the inputs, which are all that the engine resets. */
  readonly meant: readonly Path[];
}

/** Names that a provider honours although neither its schema nor a new resource shows them. */
const UNLISTED: Readonly<Record<string, string>> = { "kubernetes:helm.sh/v3:Release": "checksum" };

/** The one output that a spelling may name: AWS adds its provider's default tags to it, and honours the entry itself. */
const IGNORABLE_OUTPUT = "tagsAll";

const isNegative = (segment: string | number) => typeof segment === "number" && segment < 0;

/** Whether the engine could apply this path to some resource. */
const isUsable = (path: Path | undefined): path is Path => !!path?.length && !path.some(isNegative);

/** The `ignoreChanges` entries of a custom resource that provably do nothing. */
export async function findDeadEntries(plan: Plan, goal: Goal, entries: readonly string[]): Promise<DeadEntry[]> {
  const misspelt = await findMisspelt(plan, goal, entries);
  const others = entries.filter(
    (entry) => entry !== UNLISTED[goal.type] && !misspelt.some((dead) => dead.entry === entry),
  );
  const outputs = await findOutputOnly(plan, goal, others);
  return [...misspelt, ...outputs.map((entry): DeadEntry => ({ entry, defect: "output-only", meant: [] }))];
}

async function findMisspelt(plan: Plan, goal: Goal, entries: readonly string[]): Promise<DeadEntry[]> {
  const old = plan.deployed(goal);
  const values = [goal.inputs, old?.inputs ?? {}, old?.outputs ?? {}];
  const known = Place.root(values);
  const isUnlisted = ([key]: Path) => key === "id" || isInternalKey(String(key)) || key === UNLISTED[goal.type];
  const doubtful = entries
    .map((entry) => ({ entry, path: parsePath(entry) }))
    .filter(({ path }) => !isUsable(path) || (!isUnlisted(path) && !known.at(path).mayExist));

  const schema = doubtful.some(({ entry }) => entry !== "") ? await plan.schemaOf(goal) : undefined;
  const root = Place.root(values, schema);
  const inputs = Place.root(values.slice(0, 2), schema && { ...schema, shape: schema.inputShape });
  const withWhatWorks = (dead: DeadEntry): DeadEntry => ({
    ...dead,
    meant: dead.meant.filter((path) => path[0] === IGNORABLE_OUTPUT || inputs.at(path).exists),
  });
  const spelt = new Set(goal.ignoreChanges.map((entry) => formatPath(parsePath(entry) ?? [])));
  // Where the right spelling is listed as well, the other is there on purpose, for a name that may yet appear.
  const onEvidence = (dead: DeadEntry) => (dead.meant.some((path) => !spelt.has(formatPath(path))) ? [dead] : []);

  return doubtful.flatMap(({ entry, path }): DeadEntry[] => {
    if (!isUsable(path)) return [withWhatWorks(diagnose(root, goal, entry, "likely"))];
    if (schema && (!root.at(path).exists || hasStrayQuoting(path))) {
      const dead = withWhatWorks(diagnose(root, goal, entry, "likely"));
      const moved = dead.defect === "no-such-property" && dead.meant.length === 0 && respellAtOtherDepth(inputs, path);
      return [moved ? { entry, defect: "other-depth", meant: [moved] } : dead];
    }
    if (schema && isDeclared(root, known, path)) return [];
    // A map accepts any key, so in one only the twin of a key that is there shows a mistake.
    const dead = diagnose(known, goal, entry, schema ? "none" : "obvious");
    // Text may have been an object when the engine applied the entry, or be decoded by a provider that applies it.
    const mayBeEncoded = schema !== undefined || isProviderType(goal.type);
    const isDoubtful = entry === "all" || (dead.defect === "inside-string" && mayBeEncoded);
    return isDoubtful ? [] : onEvidence(dead).map(withWhatWorks);
  });
}

/** Whether the schema names the first segment that no value has. */
function isDeclared(root: Place, known: Place, path: Path): boolean {
  const depth = path.findIndex((_, last) => !known.at(path.slice(0, last + 1)).exists);
  return root.at(path.slice(0, depth)).names.includes(String(path[depth]));
}

function diagnose(root: Place, goal: Goal, entry: string, typos: Typos): DeadEntry {
  const dead = (defect: Defect, meant: readonly (Path | undefined)[] = []) => ({
    entry,
    defect,
    meant: meant.filter((found) => found !== undefined),
  });

  const parts = entry.split(/[\s,;]+/).filter(Boolean);
  const listed = parts.length > 1 ? parts.map((part) => respellLoosely(root, part, typos)) : [];
  if (listed.length > 0 && !listed.includes(undefined)) return dead("several", listed);
  const path = parsePath(entry);
  if (!path?.length) return dead("unparsable", [respellLoosely(root, entry, typos)]);
  if (path.some(isNegative)) return dead("negative-index");
  if (hasStrayQuoting(path)) return dead("stray-quoting", [respellLoosely(root, entry, typos)]);

  const meant = respell(root, path, typos);
  if (meant) return dead("no-such-property", [meant]);
  if (entry === "all") return dead("not-a-glob", [[WILDCARD]]);
  if (fold(entry) === fold(goal.name)) return dead("own-name");

  const last = String(path.at(-1));
  if (last.includes("*") && last !== WILDCARD) return dead("not-a-glob", globbed(root, path.slice(0, -1), last));

  for (let length = path.length - 1; length > 0; length--) {
    const outer = respell(root, path.slice(0, length), typos);
    if (outer && root.at(outer).isPlain) return dead("inside-string", [outer]);
    if (outer) break;
  }
  return dead("no-such-property");
}

/** The paths below `parent` that `glob` would name if the engine knew globs. */
function globbed(root: Place, parent: Path, glob: string): Path[] {
  const place = root.at(parent);
  const [start = "", ...pieces] = glob.split(/\*+/);
  const end = pieces.pop() ?? "";
  const fits = (name: string) => {
    let from = start.length;
    for (const piece of pieces) {
      const found = name.indexOf(piece, from);
      if (found < 0) return false;
      from = found + piece.length;
    }
    return name.startsWith(start) && name.slice(from).endsWith(end) && !isInternalKey(name);
  };
  const names = /^\*+$/.test(glob) ? [WILDCARD] : place.names.filter(fits);
  return names.filter((name) => place.step(name).exists).map((name) => [...parent, name]);
}
