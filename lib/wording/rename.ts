import type { Delete, Pair, Rename, Tie } from "../model/change";
import type { Resource } from "../model/resource";
import { uniqueBy } from "../util/collections";
import { wordsIn } from "../util/words";
import type { Message } from "./message";
import { aliasCode } from "./code";
import { fixCommand, moveFlag, type FixTarget } from "./fix-command";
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

const urnsOf = ({ old, next }: Pair) => ({ old: old.urn, new: next.urn });

/** The first of `renames` is the finding's own. One alias fixes them all. */
export function renameWording(
  renames: readonly [Rename, ...Rename[]],
  { done }: Delete,
  target: FixTarget,
): Explanation {
  const [rename] = renames;
  const { top } = rename;
  const whose = top.old === rename.old ? "" : "its parent ";
  const command = done ? undefined : fixCommand(target);
  return {
    cause: `${whose}${movement(top)}, and no alias matches`,
    explanation: rename.samePhysicalName && !done ? [SAME_OBJECT] : [],
    fixes: [
      {
        aim: done ? "other-stacks" : "keep",
        text: `add to the options of ${word(top.next.name)}: ${aliasCode(top, target.language)}`,
        moves: uniqueBy([...renames, top], ({ old }) => old.urn).map(urnsOf),
        closing: command && `To have the alias added for you: ${command}`,
        command,
      },
    ],
  };
}

const MAX_CHOICES = 3;
/** Each member of a tie has a finding, so each looks at a few of the others only. */
const MAX_RANKED = 50;

function someOf(resources: readonly Resource[]): string {
  const shown = resources.slice(0, 5).map(({ name }) => word(name));
  return listed(resources.length > shown.length ? [...shown, `${resources.length - shown.length} more`] : shown, 6);
}

/** The readings of a tie for `old`, those first whose names are most like its own. */
export function choicesIn({ olds, news }: Tie, old: Pair["old"]): Pair[] {
  // With one candidate the question is which of the old ones it was.
  const formers = news.length === 1 ? [...new Set([old, ...olds.slice(0, MAX_CHOICES)])] : [old];
  const words = new Set(wordsIn(old.name));
  const ranked = news
    .slice(0, MAX_RANKED)
    .map((next) => ({ next, shared: wordsIn(next.name).filter((one) => words.has(one)).length }))
    .sort((a, b) => b.shared - a.shared);
  return formers.flatMap((former) => ranked.map(({ next }) => ({ old: former, next }))).slice(0, MAX_CHOICES);
}

export const tieText = ({ olds, news }: Tie): string =>
  olds.length + news.length === 2
    ? `${someOf(olds)} is like ${someOf(news)}, but not enough to be sure`
    : `it is a tie: ${someOf(olds)} ${olds.length > 1 ? "match" : "matches"} ${someOf(news)} equally well`;

export function tieWording(tie: Tie, { old, done }: Delete, target: FixTarget): Explanation {
  const lead = done ? "In other stacks, if" : "If";
  const choices = choicesIn(tie, old);
  const [only, other] = choices;
  const command = done ? undefined : fixCommand(target, moveFlag(other ? undefined : only));
  return {
    cause: `it looks renamed, ${tie.olds.length + tie.news.length === 2 ? "as" : "but"} ${tieText(tie)}`,
    fixes: choices.map((pair) => ({
      aim: "none",
      text: `${lead} ${word(pair.next.name)} was ${word(pair.old.name)}, add to its options: ${aliasCode(pair, target.language)}`,
      possibleMoves: [urnsOf(pair)],
      closing:
        command && `To have the alias added for you, ${other ? "fill in the names" : "if it was renamed"}: ${command}`,
    })),
  };
}
