// The table that opens a pull request comment: what is destroyed, why, and what lets that through.
import { countByVerdict, type GuardedLoss, type Verdict } from "../model/losses";
import { compareNames, groupBy } from "../util/collections";
import { asCode, asProse, fitsIn, folded } from "./markdown";
import { counted, inert, listed } from "./text";

/** Losses that differ only in the resource's name and stack. */
type Row = readonly [GuardedLoss, ...GuardedLoss[]];

/** About what a screen holds. Past these, names and rows are folded. */
const OPEN_NAMES = 3;
const OPEN_ROWS = 20;
/** A table of more rows does not fit on the first screen, so a list by type comes before it. */
const ROWS_WITHOUT_OVERVIEW = 4;
const TYPES_IN_OVERVIEW = 12;

const TENSES = {
  past: (count: number) => (count === 1 ? "was" : "were"),
  certain: () => "will be",
  possible: () => "may be",
};

/** Such as "3 guarded resources will be destroyed, 1 more may be". There must be a loss. */
export function lossHeadline(losses: readonly GuardedLoss[]): string {
  const fates = new Set(losses.map(({ isRetained }) => (isRetained ? "left behind" : "destroyed")));
  return Object.entries(TENSES)
    .map(([when, verbFor]) => ({ count: losses.filter((loss) => loss.when === when).length, verbFor }))
    .filter(({ count }) => count > 0)
    .map(({ count, verbFor }, position) =>
      position === 0
        ? `${counted(count, "guarded resource")} ${verbFor(count)} ${[...fates].sort().join(" or ")}`
        : `${count} more ${verbFor(count)}`,
    )
    .join(", ");
}

/** Such as "2 blocked, 1 approved". */
export const verdictTally = (losses: readonly GuardedLoss[]): string =>
  countByVerdict(losses)
    .flatMap(([verdict, count]) => (count > 0 ? `${count} ${verdict}` : []))
    .join(", ");

/** What is done comes first, then what nothing will stop. The rarest type leads, so one database is not lost among queues. */
function inReadingOrder(losses: readonly GuardedLoss[]): GuardedLoss[] {
  const byType = groupBy(losses, ({ type }) => type);
  const urgency = ({ when, verdict }: GuardedLoss) =>
    ({ past: 0, certain: verdict === "blocked" ? 2 : 1, possible: 3 })[when];
  const frequency = ({ type }: GuardedLoss) => byType.get(type)?.length ?? 0;
  return losses.toSorted(
    (a, b) =>
      urgency(a) - urgency(b) ||
      frequency(a) - frequency(b) ||
      compareNames(a.type, b.type) ||
      compareNames(a.stack ?? "", b.stack ?? "") ||
      compareNames(a.name, b.name),
  );
}

const nameOf = ({ name, stack }: GuardedLoss) => asCode(name) + (stack === undefined ? "" : ` in ${asCode(stack)}`);

function someNames(losses: readonly GuardedLoss[], most: number): string {
  const names = losses.slice(0, most).map(nameOf).join(", ");
  return losses.length > most ? `${names} and ${losses.length - most} more` : names;
}

function overviewOf(losses: readonly GuardedLoss[]): string {
  const types = [...groupBy(losses, ({ type }) => type)].sort(([, a], [, b]) => a.length - b.length);
  const others = types.slice(TYPES_IN_OVERVIEW).map(([type, { length }]) => `${length} ${asCode(type)}`);
  const lines = types
    .slice(0, TYPES_IN_OVERVIEW)
    .map(([type, ofType]) => `**${ofType.length}** ${asCode(type)}: ${someNames(ofType, OPEN_NAMES)}`);
  return [...lines, ...(others.length > 0 ? [listed(others, TYPES_IN_OVERVIEW)] : [])]
    .map((line) => `- ${line}\n`)
    .join("");
}

function resourceCell(row: Row, mostNames: number): string {
  const [{ type, action, when }] = row;
  const rest = row.slice(OPEN_NAMES);
  const fate = `${TENSES[when](row.length)} **${action}d**<br><sub>${asCode(type)}</sub>`;
  if (rest.length === 0 || mostNames <= OPEN_NAMES) return `${someNames(row, OPEN_NAMES)} ${fate}`;
  const others = `<details><summary>The other ${rest.length}</summary>${someNames(rest, mostNames - OPEN_NAMES)}</details>`;
  return `${someNames(row, OPEN_NAMES)} ${fate}${others}`;
}

const VERDICT_TEXTS: Record<Verdict, string> = {
  blocked: "**Blocked**",
  approved: "**Approved**",
  allowed: "**Allowed by a rule**",
  overridden: "**Overridden**",
  advisory: "**Not blocked**",
};

function reasonCell({ verdict, reason }: GuardedLoss): string {
  if (reason !== undefined) return `${VERDICT_TEXTS[verdict]}: ${asProse(inert(reason))}`;
  if (verdict === "approved") return `${VERDICT_TEXTS[verdict]}. The reason may be a secret, so it is not shown`;
  return VERDICT_TEXTS[verdict] + (verdict === "advisory" ? ". The finding is advisory" : "");
}

function lineOf(row: Row, mostNames: number): string {
  const [first] = row;
  const cells = [
    resourceCell(row, mostNames),
    asProse(first.cause ?? ""),
    asProse(first.loss ?? ""),
    reasonCell(first),
  ];
  return `| ${cells.join(" | ")} |\n`;
}

const HEAD = "| Resource | Cause | You lose | Verdict and reason |\n| --- | --- | --- | --- |\n";

function tableOf(rows: readonly Row[], mostNames: number): string {
  const lines = rows.map((row) => lineOf(row, mostNames));
  const [open, rest] = [lines.slice(0, OPEN_ROWS), lines.slice(OPEN_ROWS)];
  const others = rest.length > 0 ? `\n${folded(counted(rest.length, "more row"), HEAD + rest.join(""))}` : "";
  return HEAD + open.join("") + others;
}

/** The largest count up to `most` that passes, or 0. Every count below one that passes must pass too. */
function largest(most: number, passes: (count: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    [low, high] = passes(middle) ? [middle, high] : [low, middle - 1];
  }
  return low;
}

/**
 * Markdown of at most `bytes`, which names every resource if it can. Otherwise it drops folded names, then the last
 * rows, and says so. It is empty if there is no loss, or no room for a row.
 */
export function lossTable(losses: readonly GuardedLoss[], bytes = Infinity): string {
  const inOrder = inReadingOrder(losses);
  const alike = ({ type, action, when, verdict, cause, loss, reason }: GuardedLoss) =>
    JSON.stringify([type, action, when, verdict, cause, loss, reason]);
  const rows = [...groupBy(inOrder, alike).values()];
  const byType = rows.length > ROWS_WITHOUT_OVERVIEW ? `${overviewOf(inOrder)}\n` : "";
  const overview = fitsIn(bytes / 2, byType) ? byType : "";

  function textOf(rowCount: number, mostNames: number): string {
    if (rowCount === 0) return "";
    const shown = rows.slice(0, rowCount);
    const unnamed = losses.length - shown.reduce((sum, { length }) => sum + Math.min(length, mostNames), 0);
    const notice =
      unnamed > 0 ? `\n**The table is cut short:** it has no room to name ${counted(unnamed, "more resource")}.\n` : "";
    return overview + tableOf(shown, mostNames) + notice;
  }

  const whole = textOf(rows.length, Infinity);
  if (fitsIn(bytes, whole)) return whole;
  const rowCount = largest(rows.length, (count) => fitsIn(bytes, textOf(count, OPEN_NAMES)));
  if (rowCount < rows.length) return textOf(rowCount, OPEN_NAMES);
  const foldedNames = largest(losses.length, (count) => fitsIn(bytes, textOf(rowCount, OPEN_NAMES + count)));
  return textOf(rowCount, OPEN_NAMES + foldedNames);
}
