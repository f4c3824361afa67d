import { distance } from "fastest-levenshtein";

/** What is left of a name without its case and separators: `root_block` and `RootBlock` fold alike. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}*]/gu, "");
}

/** The known names that `typed` may have meant, nearest first. */
export function nearMisses(typed: string, known: Iterable<string>): string[] {
  const folded = fold(typed);
  const allowed = folded.length < 4 ? 0 : folded.length < 8 ? 1 : 2;
  return [...known]
    .filter((name) => name !== typed && fold(name) !== "")
    .map((name) => ({ name, slips: slips(folded, fold(name), allowed) }))
    .filter(({ slips }) => slips <= allowed)
    .sort((a, b) => a.slips - b.slips)
    .map(({ name }) => name);
}

function slips(a: string, b: string, allowed: number): number {
  if (Math.abs(a.length - b.length) > allowed) return Infinity;
  const edits = distance(a, b);
  const swapped = edits === 2 && Array.from(a).sort().join() === Array.from(b).sort().join();
  return swapped ? 1 : edits;
}
