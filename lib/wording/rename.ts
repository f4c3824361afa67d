import type { Delete, Rename, Tie } from "../model/change";
import type { Resource } from "../model/resource";
import type { Message } from "./message";
import { aliasCode, type Language } from "./code";
import { listed, word } from "./text";

/** The findings about one rename share this key, so that no advisory repeats what a block says. */
export const renameKey = ({ rename, tie, old }: Delete): string =>
  `rename\0${(rename?.top.old ?? tie?.olds[0] ?? old).urn}`;

function movement({ old, next }: Rename["top"]): string {
  if (old.name !== next.name) return `${word(old.name)} looks renamed to ${word(next.name)}`;
  if (old.type !== next.type) return `${word(old.name)} looks the same, with the new type ${word(next.type)}`;
  return `${word(old.name)} looks moved to another parent`;
}

type Explanation = Omit<Message, "headline">;

const SAME_OBJECT =
  "The new one has the same physical name. So its create either fails, or takes over the old object, which is then deleted.";

export function renameWording(rename: Rename, { done }: Delete, language: Language): Explanation {
  const { top } = rename;
  const whose = top.old === rename.old ? "" : "its parent ";
  return {
    cause: `${whose}${movement(top)}, and no alias matches`,
    explanation: rename.samePhysicalName && !done ? [SAME_OBJECT] : [],
    fixes: [
      {
        aim: done ? "other-stacks" : "keep",
        text: `add to the options of ${word(top.next.name)}: ${aliasCode(top, language)}`,
      },
    ],
  };
}

const MAX_CHOICES = 3;

/** Looks at the first few only, since each member of a tie has a finding. */
function someOf(resources: readonly Resource[]): string {
  const shown = resources.slice(0, 5).map(({ name }) => word(name));
  return listed(resources.length > shown.length ? [...shown, `${resources.length - shown.length} more`] : shown, 6);
}

export function tieWording({ olds, news }: Tie, { old, done }: Delete, language: Language): Explanation {
  // With one candidate the question is which of the old ones it was, and this finding's own comes first.
  const formers = news.length === 1 ? [...new Set([old, ...olds.slice(0, MAX_CHOICES)])] : [old];
  const choices = formers.flatMap((former) => news.slice(0, MAX_CHOICES).map((next) => ({ old: former, next })));
  const lead = done ? "In other stacks, if" : "If";
  return {
    cause: `it looks renamed, but ${someOf(olds)} ${olds.length > 1 ? "match" : "matches"} ${someOf(news)} equally well`,
    fixes: choices.slice(0, MAX_CHOICES).map((pair) => ({
      aim: "none",
      text: `${lead} ${word(pair.next.name)} was ${word(pair.old.name)}, add to its options: ${aliasCode(pair, language)}`,
    })),
  };
}
