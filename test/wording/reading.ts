// Reads a printed finding as a person would, whichever of its forms it has. See lib/wording/summaries.ts for those.

/** A name or a type: an ordinary word, or text in quotes. */
const WORD = String.raw`"(?:[^"\\]|\\.)*"|\w[\w.@/:+=[\]-]*`;
const TYPE = String.raw`"(?:[^"\\]|\\.)*"|[\w-]+:[\w.@/:-]*`;
const ABOUT_ONE = new RegExp(String.raw`(?:^| (?:of|component|resource) )(${WORD}) \((?:${TYPE})[,)]`);
const ABOUT_MANY = /(?:^E| e)ach of these \d+ resources /;
const TYPE_LINE = new RegExp(String.raw`^  (?:${TYPE})(?: \(.*?\))?:(?= |$)(.*)`);
const OWN_LINE = new RegExp(String.raw`^    (${WORD})(?: \(.*?\))?:(?= |$)`);
const LIST_ENTRY = new RegExp(String.raw`(?:^ +|, )(${WORD})(?: to (${WORD})| \(.*?\))?(?=,|$)`, "g");
const LOSS_LINE = /^ {4}You (would )?los[et]: /;

const unquoted = (text: string): string => (text.startsWith('"') ? JSON.parse(text) : text);

function range(from: string, to: string) {
  const lastNumber = /(?<!\d)\d+(?=\D*$)/;
  const [start, end] = [from, to].map((name) => lastNumber.exec(name)![0]);
  return Array.from({ length: Number(end) - Number(start) + 1 }, (_, i) =>
    from.replace(lastNumber, String(Number(start) + i).padStart(start.length, "0")),
  );
}

const namesListed = (line: string) =>
  [...line.matchAll(LIST_ENTRY)].flatMap(([, from, to]) => (to ? range(from, to) : [unquoted(from)]));

function readGroup([headline, ...lines]: string[]) {
  const end = lines.findIndex((line) => !line.startsWith("  "));
  const shared = [headline, ...(end < 0 ? [] : lines.slice(end))].join("\n");
  const members: { name: string; text: string }[] = [];
  let ofType = 0;
  for (const line of end < 0 ? lines : lines.slice(0, end)) {
    const [typeLine, ownLine] = [TYPE_LINE.exec(line), OWN_LINE.exec(line)];
    if (typeLine) ofType = members.length;
    if (LOSS_LINE.test(line)) for (const member of members.slice(ofType)) member.text += `\n${line}`;
    else if (line.startsWith("      ")) members.at(-1)!.text += `\n${line}`;
    else if (ownLine) members.push({ name: unquoted(ownLine[1]), text: `${shared}\n${line}` });
    else for (const name of namesListed(typeLine?.[1] ?? line)) members.push({ name, text: shared });
  }
  return members;
}

/** Each resource that a printed finding is about, with all the lines that hold for it. Causes are not among them. */
export function resourcesIn(message: string): { name: string; text: string }[] {
  const blocks: string[][] = [];
  for (const line of message.split("\n")) {
    const isHeadline = !line.startsWith(" ") && (ABOUT_MANY.test(line) || ABOUT_ONE.test(line));
    if (isHeadline) blocks.push([line]);
    else blocks.at(-1)?.push(line);
  }
  return blocks.flatMap((lines) =>
    ABOUT_MANY.test(lines[0])
      ? readGroup(lines)
      : [{ name: unquoted(ABOUT_ONE.exec(lines[0])![1]), text: lines.join("\n") }],
  );
}

/** The names of the resources that a printed finding is about. */
export const subjectsOf = (message: string) => resourcesIn(message).map(({ name }) => name);
