// What `replace-guard fix` says when it ends.
import type { Tie } from "../model/change";
import { fixCommand, moveFlag, type FixTarget } from "./fix-command";
import { choicesIn, tieText } from "./rename";
import { counted, quoted } from "./text";

const MAX_TIES = 20;

export function tieLines(ties: readonly Tie[], target: FixTarget): string[] {
  const lines = ties.slice(0, MAX_TIES).flatMap((tie) => {
    const commands = tie.olds
      .slice(0, 1)
      .flatMap((old) => choicesIn(tie, old).map((pair) => fixCommand(target, moveFlag(pair))));
    return [
      `Not moved, as ${tieText(tie)}. If you know which is which, name it:`,
      ...commands.map((command) => `  ${command ?? ""}`),
    ];
  });
  return ties.length > MAX_TIES ? [...lines, `There are ${counted(ties.length - MAX_TIES, "more tie")}.`] : lines;
}

export function entryLeftLine(entry: string, meant: readonly string[], isAgreed: boolean): string {
  const why = isAgreed
    ? "it is not in a list of literals in this project"
    : "the resources that have it need different spellings";
  return `Not respelt, as ${why}: ${quoted(entry)}. Where it has no effect, write ${meant.map(quoted).join(", ")}.`;
}

export function summaryOf(moves: number, entries: number): string {
  const parts = [moves > 0 && counted(moves, "move"), entries > 0 && counted(entries, "new spelling")];
  return parts.filter(Boolean).join(" and ");
}
