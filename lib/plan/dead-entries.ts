import { fold } from "../near-miss";
import { formatPath, parsePath, type Path } from "../properties/path";
import { Place } from "../properties/place";
import { respell, respellLoosely } from "../properties/respell";
import { isInternalKey } from "../properties/value";
import type { Plan } from "./plan";
import type { Goal } from "./resource";

export type Defect = "unparsable" | "no-such-property" | "inside-string" | "own-name" | "several" | "not-a-glob";

export interface DeadEntry {
  readonly entry: string;
  readonly defect: Defect;
  /** Spellings that were checked to resolve. */
  readonly meant: readonly Path[];
}

/** Names that a provider honours although neither its schema nor a new resource shows them. */
const UNLISTED: Readonly<Record<string, string>> = { "kubernetes:helm.sh/v3:Release": "checksum" };

/** The `ignoreChanges` entries of a custom resource that provably do nothing. */
export async function findDeadEntries(plan: Plan, goal: Goal, entries: readonly string[]): Promise<DeadEntry[]> {
  const old = plan.deployed(goal);
  const values = [goal.inputs, old?.inputs ?? {}, old?.outputs ?? {}];
  const known = Place.root(values);
  const isHidden = ([key]: Path) => key === "id" || isInternalKey(String(key)) || key === UNLISTED[goal.type];
  const doubtful = entries
    .map((entry) => ({ entry, path: parsePath(entry) }))
    .filter(({ path }) => !path?.length || (!isHidden(path) && !known.at(path).exists));

  const schema = doubtful.some(({ path }) => path?.length) ? await plan.schemaOf(goal) : undefined;
  const root = Place.root(values, schema);

  return doubtful.flatMap(({ entry, path }): DeadEntry[] => {
    if (path?.length && root.at(path).exists) {
      // A map accepts any key, so only the twin of a key that is there shows a mistake.
      const twin = respell(known, path);
      return twin && fold(formatPath(twin)) === fold(entry)
        ? [{ entry, defect: "no-such-property", meant: [twin] }]
        : [];
    }
    const dead = diagnose(root, goal, entry, path);
    const proved = schema !== undefined || !path?.length;
    return proved || (dead.meant.length > 0 && entry !== "all") ? [dead] : [];
  });
}

function diagnose(root: Place, goal: Goal, entry: string, path: Path | undefined): DeadEntry {
  const dead = (defect: Defect, ...meant: (Path | undefined)[]) => ({
    entry,
    defect,
    meant: meant.filter((found) => found !== undefined),
  });

  const parts = entry.split(/[\s,;]+/).filter(Boolean);
  const listed = parts.length > 1 && !entry.includes('"') ? parts.map((part) => respellLoosely(root, part)) : [];
  if (listed.length > 0 && !listed.includes(undefined)) return dead("several", ...listed);
  if (!path?.length) return dead("unparsable", respellLoosely(root, entry));

  const meant = respell(root, path);
  if (meant) return dead("no-such-property", meant);
  if (entry === "all") return dead("not-a-glob", ["*"]);
  if (fold(entry) === fold(goal.name)) return dead("own-name");

  const last = String(path.at(-1));
  if (last.includes("*") && last !== "*") {
    const [parent, [start = "", end = ""]] = [path.slice(0, -1), last.split(/\*+/)];
    const names = root
      .at(parent)
      .names.filter((name) => name.startsWith(start) && name.endsWith(end) && !isInternalKey(name));
    return dead(
      "not-a-glob",
      ...(start + end === "" ? [[...parent, "*"]] : names.slice(0, 5).map((name) => [...parent, name])).filter(
        (p) => root.at(p).exists,
      ),
    );
  }

  for (let length = path.length - 1; length > 0; length--) {
    const text = respell(root, path.slice(0, length));
    if (text && root.at(text).isText) return dead("inside-string", text);
    if (text) break;
  }
  return dead("no-such-property");
}
