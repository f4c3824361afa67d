import type { Delete, Rename, Tie } from "../plan/change";
import type { Wording } from "../policy";
import { aliasCode, type Language } from "./code";
import { names, word } from "./text";

/** The findings about one rename share this key, so that its alias is given once. */
export const renameKey = ({ rename, tie, old }: Delete): string =>
  `rename\0${(rename?.top.old ?? tie?.olds[0] ?? old).urn}`;

function movement({ old, next }: Rename["top"]): string {
  if (old.name !== next.name) return `${word(old.name)} looks renamed to ${word(next.name)}`;
  if (old.type !== next.type) return `${word(old.name)} looks the same, with the new type ${word(next.type)}`;
  return `${word(old.name)} looks moved to another parent`;
}

export function renameWording(rename: Rename, language: Language, done: boolean): Omit<Wording, "headline"> {
  const { top } = rename;
  const whose = top.old === rename.old ? "" : "its parent ";
  const adoption =
    "The new one has the same physical name: the create adopts the object or fails, and the delete then removes it.";
  const target = word(top.next.name);
  return {
    details: [
      `Cause: ${whose}${movement(top)}, and no alias matches.`,
      ...(rename.samePhysicalName && !done ? [adoption] : []),
    ],
    shared: {
      key: top.old.urn,
      line: `${done ? "In other stacks" : "To keep it"}: add to the options of ${target}: ${aliasCode(top, language)}`,
      again: `${done ? "In other stacks" : "To keep it"}: the same alias on ${target} covers this one too.`,
    },
  };
}

export function tieWording({ olds, news }: Tie, old: Delete["old"], language: Language): Omit<Wording, "headline"> {
  const [only] = news;
  const choices =
    news.length === 1 && only
      ? olds
          .slice(0, 3)
          .map(
            (candidate) =>
              `If ${word(only.name)} was ${word(candidate.name)}, add to its options: ${aliasCode({ old: candidate, next: only }, language)}`,
          )
      : news
          .slice(0, 3)
          .map(
            (next) =>
              `If ${word(next.name)} was ${word(old.name)}, add to its options: ${aliasCode({ old, next }, language)}`,
          );
  return {
    details: [
      `Cause: it looks renamed, but ${names(olds)} ${olds.length > 1 ? "match" : "matches"} ${names(news)} equally well.`,
    ],
    advice: choices,
  };
}
