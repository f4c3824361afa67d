import { compareNames, groupBy, uniqueBy } from "../util/collections";
import type { Finding } from "../model/finding";
import { counted, word } from "./text";

/** More findings of one kind than this are grouped. */
export const MAX_IN_FULL = 5;
const EXAMPLES = 3;
const MAX_WITH_IDS = 60;
const MAX_SPELLED_OUT = 200;
const MIN_RANGE = 5;
const MAX_NAMED = 1000;
const WIDTH = 116;

export const kindOf = ({ policy, id, level, waived }: Finding): string => [policy, id, level, waived].join();

/** Keeps a large accident to a screen or two: a few findings in full, and one that lists the rest. */
export function grouped(findings: readonly Finding[]): Finding[] {
  // A finding about no resource has no name to be listed by.
  const kinds = groupBy(findings, (finding) => (finding.name === undefined ? finding : kindOf(finding)));
  return [...kinds.values()].flatMap((kind) => {
    if (kind.length <= MAX_IN_FULL) return kind;
    const examples = examplesOf(kind);
    const rest = kind.filter((finding) => !examples.has(finding));
    return [...examples, summary(kind[0], rest)];
  });
}

/** Different advice teaches more than the same three times, and the one database among the queues must be seen. */
function examplesOf(kind: readonly Finding[]): Set<Finding> {
  const adviceOf = ({ fixes }: Finding) => fixes[0];
  const rarestFirst = (groups: Map<string, [Finding, ...Finding[]]>) =>
    [...groups.values()].sort((a, b) => a.length - b.length).map(([first]) => first);
  const advising = kind.filter(adviceOf);
  const byType = rarestFirst(groupBy(advising, ({ type }) => type));
  const candidates = uniqueBy([...byType, ...rarestFirst(groupBy(advising, adviceOf))], (one) => adviceOf(one) ?? "");
  const ranked = new Set([...candidates, ...rarestFirst(groupBy(kind, ({ type }) => type)), ...kind]);
  const chosen = new Set([...ranked].slice(0, EXAMPLES));
  return new Set(kind.filter((finding) => chosen.has(finding)));
}

/** Filed under no resource, so that an exception for one resource cannot waive the others. */
export function summary({ policy, id, level, waived }: Finding, rest: readonly Finding[]): Finding {
  const withIds = rest.length <= MAX_WITH_IDS && !waived && rest.some(({ approval }) => approval);
  const entry = ({ name = "", approval }: Finding) => word(name) + (withIds && approval ? ` (${approval})` : "");
  const byType = groupBy(rest, ({ type = "" }) => type);
  // Each type has a share, so that a long list of one cannot push another out.
  const share = rest.length > MAX_NAMED ? Math.ceil(MAX_NAMED / byType.size) : MAX_NAMED;
  const lines = [...byType].flatMap(([type, members]) => {
    const entries = members.map(entry);
    const runs = rest.length > MAX_SPELLED_OUT ? ranges(entries) : entries.map((text) => ({ text, count: 1 }));
    const unnamed = runs.slice(share).reduce((sum, { count }) => sum + count, 0);
    const named = runs.slice(0, share).map(({ text }) => text);
    return wrap([`${word(type)}:`, ...named, ...(unnamed > 0 ? [`and ${unnamed} more`] : [])]);
  });
  const message = [
    `The same goes for ${counted(rest.length, "more resource")}${withIds ? ", each with its approval id" : ""}:`,
    ...lines,
    "For each in full: pulumi preview --json | replace-guard check - --format json",
  ];
  return { policy, id, level, waived, paths: [], fixes: [], message: message.join("\n") };
}

const LAST_NUMBER = /(?<!\d)\d+(?=\D*$)/;

/** Writes a run of numbered names as `db-1..db-400`. */
function ranges(entries: readonly string[]): { text: string; count: number }[] {
  const successor = (name = "") => name.replace(LAST_NUMBER, (n) => String(Number(n) + 1).padStart(n.length, "0"));
  const sorted = entries.toSorted(compareNames);
  const runs: string[][] = [];
  for (const entry of [...groupBy(sorted, (name) => name.replace(LAST_NUMBER, "\0")).values()].flat()) {
    const run = runs.at(-1);
    if (run && entry !== run.at(-1) && entry === successor(run.at(-1))) run.push(entry);
    else runs.push([entry]);
  }
  return runs.flatMap((run) =>
    run.length >= MIN_RANGE
      ? [{ text: `${run[0] ?? ""}..${run.at(-1) ?? ""}`, count: run.length }]
      : run.map((text) => ({ text, count: 1 })),
  );
}

function wrap([head = "", ...entries]: readonly string[]): string[] {
  const lines = [head];
  for (const [position, entry] of entries.entries()) {
    const piece = position < entries.length - 1 ? `${entry},` : entry;
    const line = lines.pop() ?? "";
    lines.push(...(line.length + piece.length < WIDTH ? [`${line} ${piece}`] : [line, `  ${piece}`]));
  }
  return lines;
}
