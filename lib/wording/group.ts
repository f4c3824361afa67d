import { groupBy } from "../collections";
import type { Finding } from "../finding";
import { counted, word } from "./text";

/** More findings of one kind than this are grouped. */
export const MAX_IN_FULL = 5;
const EXAMPLES = 3;
const MAX_WITH_IDS = 60;
const MAX_NAMED = 1000;
const WIDTH = 116;

export const kindOf = ({ policy, id, level, waived }: Finding): string => [policy, id, level, waived].join();

/** Keeps a large accident to a screen or two: a few findings in full, and one that lists the rest. */
export function grouped(findings: readonly Finding[]): Finding[] {
  return [...groupBy(findings, kindOf).values()].flatMap((kind) => {
    if (kind.length <= MAX_IN_FULL || kind.some(({ name }) => name === undefined)) return kind.slice(0, MAX_NAMED);
    // Examples with different advice teach more than the same one three times.
    const varied = groupBy(kind, ({ message }) => /^To keep it: (?!the same).*/m.exec(message)?.[0]);
    const examples = new Set([...[...varied.values()].map(([first]) => first), ...kind].slice(0, EXAMPLES));
    return [
      ...examples,
      summary(
        kind[0],
        kind.filter((finding) => !examples.has(finding)),
      ),
    ];
  });
}

/** Filed under no resource, so that an exception for one resource cannot waive the others. */
export function summary({ policy, id, level, waived }: Finding, rest: readonly Finding[]): Finding {
  const withIds = rest.length <= MAX_WITH_IDS;
  const entry = ({ name = "", approval }: Finding) =>
    word(name) + (withIds && approval && !waived ? ` (${approval})` : "");
  const lines = [...groupBy(rest.slice(0, MAX_NAMED), ({ type = "" }) => type)].flatMap(([type, members]) =>
    wrap([`${word(type)}:`, ...compact(members.map(entry))]),
  );
  const approvable = !waived && rest.some(({ approval }) => approval);
  const message = [
    `The same goes for ${counted(rest.length, "more resource")}${approvable && withIds ? ", each with its approval id" : ""}:`,
    ...lines,
    ...(rest.length > MAX_NAMED ? [`and ${rest.length - MAX_NAMED} more.`] : []),
    "For each in full: pulumi preview --json | replace-guard check - --format json",
  ];
  return { policy, id, level, waived, paths: [], message: message.join("\n") };
}

/** Writes a long run of numbered names as `db-1..db-400`. */
function compact(entries: readonly string[]): string[] {
  if (entries.length <= MAX_WITH_IDS) return [...entries];
  const runs: string[][] = [];
  const successor = (name = "") => name.replace(/\d+(?=\D*$)/, (n) => String(Number(n) + 1).padStart(n.length, "0"));
  for (const entry of entries.toSorted(new Intl.Collator("en", { numeric: true }).compare)) {
    const run = runs.at(-1);
    if (run && entry !== run.at(-1) && entry === successor(run.at(-1))) run.push(entry);
    else runs.push([entry]);
  }
  return runs.flatMap((run) => (run.length > MAX_WITH_IDS ? [`${run[0] ?? ""}..${run.at(-1) ?? ""}`] : run));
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
