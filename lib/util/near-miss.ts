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

/**
 * The stricter test, for when `typed` may be a real name that nobody has listed: one slip, and not of the kind that
 * tells real names apart, as in `etag` and `tag`, `ipv4` and `ipv6`, `zoneA` and `zoneB`.
 */
export function isSlipOf(typed: string, name: string): boolean {
  const [a, b] = [fold(typed), fold(name)];
  const digits = (text: string) => text.replace(/\D/g, "");
  const stem = (text: string) => fold(text.replace(/[A-Z]$|[-_.][a-z]$/, ""));
  if (a.length < 4 || a[0] !== b[0] || digits(a) !== digits(b) || stem(typed) === stem(name)) return false;
  return slips(a, b, 1) === 1;
}

function slips(a: string, b: string, allowed: number): number {
  // A missing plural is plain to see, even in a name too short for any other slip.
  if (`${a}s` === b) return Math.min(1, allowed);
  if (Math.abs(a.length - b.length) > allowed) return Infinity;
  const edits = distance(a, b);
  const swapped = edits === 2 && Array.from(a).sort().join() === Array.from(b).sort().join();
  return swapped ? 1 : edits;
}
