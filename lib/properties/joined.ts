const SEPARATORS = ["\n", ",", ";", "|"];

/** Where a list may begin and end inside a longer text, as in `hosts="a,b"`. */
const EDGE = /[\s,;|="'[\]]/;

/** Words whose position is their meaning: a flag, a key, a field of a cron schedule, a piece of a sentence. */
const POSITIONAL = /^-|[:=,;|]$|^[*?]$|^\*\/\d+$|^(and|for|from|of|on|the|to|with)$/i;

/** Whether two texts join the same members in different orders. */
export function isReorderedText(before: string, after: string): boolean {
  const [oldPart, newPart] = differingParts(before, after);
  if (SEPARATORS.some((by) => isPermuted(before, after, by) || isPermuted(oldPart, newPart, by))) return true;
  const isWordList = !before.trim().includes("\n") && !before.split(" ").some((word) => POSITIONAL.test(word));
  return isWordList && isPermuted(before, after, " ");
}

function isPermuted(before: string, after: string, separator: string): boolean {
  const members = (text: string) =>
    text
      .split(separator)
      .map((member) => member.trim())
      .filter(Boolean);
  const [a, b] = [members(before), members(after)];
  const isSame = () => a.every((member, i) => member === b[i]);
  if (a.length !== b.length || isSame()) return false;
  a.sort();
  b.sort();
  return isSame();
}

/** The two texts without the start and end that they share, cut between members. */
function differingParts(a: string, b: string): [string, string] {
  const shortest = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shortest && a[start] === b[start]) start++;
  while (start > 0 && !EDGE.test(a.charAt(start - 1))) start--;
  while (end < shortest - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  while (end > 0 && !EDGE.test(a.charAt(a.length - end))) end--;
  return [a.slice(start, a.length - end), b.slice(start, b.length - end)];
}
