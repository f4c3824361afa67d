// Lists of names that stay short however many there are.
import { compareNames, groupBy } from "../util/collections";

const WIDTH = 116;
const MIN_RANGE = 5;
const LAST_NUMBER = /(?<!\d)\d+(?=\D*$)/;

const successor = (name: string) =>
  name.replace(LAST_NUMBER, (digits) => String(BigInt(digits) + 1n).padStart(digits.length, "0"));

/** Writes a run of numbered names as `db-1 to db-400`. */
export function inRanges(names: readonly string[]): string[] {
  const families = groupBy(names.toSorted(compareNames), (name) => name.replace(LAST_NUMBER, "\0"));
  const runs: string[][] = [];
  for (const name of [...families.values()].flat()) {
    const last = runs.at(-1)?.at(-1);
    // A name in quotes may hold an escape, whose digits are no index.
    const continues = last !== undefined && name !== last && name === successor(last) && !name.startsWith('"');
    if (continues) runs.at(-1)?.push(name);
    else runs.push([name]);
  }
  return runs.flatMap((run) => (run.length >= MIN_RANGE ? `${run[0] ?? ""} to ${run.at(-1) ?? ""}` : run));
}

/** `head` and then the entries, with commas between them, in lines that fit a terminal. */
export function wrapped(head: string, entries: readonly string[]): string[] {
  const lines = [head];
  for (const [position, entry] of entries.entries()) {
    const piece = position < entries.length - 1 ? `${entry},` : entry;
    const line = lines.pop() ?? "";
    lines.push(...(line.length + piece.length < WIDTH ? [`${line} ${piece}`] : [line, `    ${piece}`]));
  }
  return lines;
}
