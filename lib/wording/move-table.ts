// Many renames as one table. Their aliases would fill pages, and one command adds them all.
import type { Finding, MovedUrns } from "../model/finding";
import { parseUrn } from "../model/urn";
import { groupBy, uniqueBy } from "../util/collections";
import { approvalLines, isGroupable, type Groupable, type Members } from "./summaries";
import { counted, word } from "./text";

/** A rename that is still to come, and that `replace-guard fix` can mend. */
export const isMove = (finding: Finding): finding is Groupable =>
  isGroupable(finding) && finding.moves !== undefined && finding.parts.closing.length > 0;

/** Names that are longer push their own row out, and not the whole column. */
const MAX_COLUMN = 40;

/** The new name, and whatever else differs: its own type, or that of its parent. */
function destination(move: MovedUrns): string {
  const [before, after] = [parseUrn(move.old), parseUrn(move.new)];
  const parent = after.parentType.split("$").at(-1);
  const place = before.parentType === after.parentType ? "" : parent ? `, in ${word(parent)}` : ", with no parent";
  return `${word(after.name)}${before.type === after.type ? "" : `, as ${word(after.type)}`}${place}`;
}

function tableOf(members: Members): string {
  const rows = uniqueBy(
    members.flatMap(({ moves = [], urn, parts }) =>
      moves.map((move) => ({ move, ...parseUrn(move.old), loss: move.old === urn ? parts.loss : undefined })),
    ),
    ({ move }) => move.old,
  );
  const width = rows.reduce((widest, { name }) => Math.min(MAX_COLUMN, Math.max(widest, word(name).length)), 0);
  const sections = [...groupBy(rows, ({ type, loss }) => `${type}\0${loss ?? ""}`).values()].flatMap((alike) => [
    `  ${word(alike[0].type)}:`,
    ...alike.map(({ name, move }) => `    ${`${word(name)}:`.padEnd(width + 1)} now ${destination(move)}`),
    ...(alike[0].loss ? [`    ${alike[0].loss}`] : []),
  ]);
  const [guarded, ...otherGuarded] = members.filter(({ approvalKey }) => approvalKey !== undefined);
  return [
    `Each of these ${counted(rows.length, "resource")} will be deleted and created again.`,
    ...sections,
    "Cause: it looks renamed or moved, and no alias matches.",
    ...(guarded ? approvalLines([guarded, ...otherGuarded], { listsKeys: otherGuarded.length > 0 }) : []),
    ...members[0].parts.closing.map((line) => line.replace("the alias", "the aliases")),
  ].join("\n");
}

/** One table, unless it is larger than `bytes`. Its first member is the strictest, and gives it its level. */
export function moveTables(findings: readonly Groupable[], bytes: number): { members: Members; message: string }[] {
  const blocks = ({ level }: Finding) => Number(level === "mandatory");
  const [first, ...others] = findings.toSorted((a, b) => blocks(b) - blocks(a));
  if (!first) return [];
  const members: Members = [first, ...others];
  const message = tableOf(members);
  if (others.length === 0 || Buffer.byteLength(message) <= bytes) return [{ members, message }];
  const half = members.length >> 1;
  return [members.slice(0, half), members.slice(half)].flatMap((part) => moveTables(part, bytes));
}
