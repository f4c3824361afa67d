// Decides which findings are printed in full, which as one, and which on a line each.
import type { Finding } from "../model/finding";
import { groupBy } from "../util/collections";
import { digest } from "../util/digest";
import { isMove, moveTables } from "./move-table";
import {
  byTypeAndLoss,
  type Members,
  fateOf,
  inBrief,
  isGroupable,
  oneForAll,
  oneLineEach,
  type Groupable,
} from "./summaries";
import { counted } from "./text";

/** Up to this many changes of a kind keep a finding each, since each needs an approval of its own. */
export const FEW = 5;
/** How many causes of one kind are printed in full, and how many if each is that of more than a few resources. */
const MAX_IN_FULL = 10;
const MAX_LARGE_GROUPS = 100;
const LINES_PER_FINDING = 100;
const MAX_LINES_WITH_DETAILS = 1000;

/** How much the place that findings are printed to can hold. */
export interface SizeLimit {
  readonly bytes: number;
  /** What each finding takes besides its message. */
  readonly bytesPerFinding: number;
  readonly whereTheRestIs: string;
}

/** The id of a finding that counts those for which there was no room. */
export const NOT_SHOWN = "not-shown";

const NO_LIMIT: SizeLimit = { bytes: Infinity, bytesPerFinding: 0, whereTheRestIs: "" };

interface Printed {
  readonly finding: Finding;
  /** How many findings it stands for. */
  readonly count: number;
}

export const kindOf = ({ policy, id, level, waived }: Finding): string => [policy, id, level, waived].join();

/** What to print for these findings, those that block first. Each resource keeps its name, its cause and its fixes. */
export function grouped(findings: readonly Finding[], limit = NO_LIMIT): Finding[] {
  const moves = findings.filter(isMove);
  const aliasCount = new Set(moves.map(({ fixes }) => fixes[0])).size;
  const tables = aliasCount > MAX_IN_FULL ? moveTables(moves, limit.bytes / 3) : [];
  const others = tables.length > 0 ? findings.filter((finding) => !isMove(finding)) : findings;
  const kinds = groupBy(others, (finding) => (isGroupable(finding) ? kindOf(finding) : finding));
  const printed = [...kinds.values()].flatMap((kind) => {
    const staysAsItIs = kind.length <= FEW && kind[0].approval !== undefined;
    return !staysAsItIs && kind.every(isGroupable) ? byCause(kind, limit) : kind.map(alone);
  });
  printed.push(...tables.map(({ members, message }) => standingFor(members, message)));
  const blocks = ({ finding }: Printed) => Number(finding.level === "mandatory");
  return within(
    limit,
    printed.sort((a, b) => blocks(b) - blocks(a)),
  );
}

const alone = (finding: Finding): Printed => ({ finding, count: 1 });

/** It is filed under no resource, so that an exception for one resource in Pulumi Cloud cannot waive the others. */
function standingFor(members: readonly [Finding, ...Finding[]], message: string): Printed {
  const { policy, id, level, waived } = members[0];
  return { finding: { policy, id, level, waived, paths: [], fixes: [], message }, count: members.length };
}

function byCause(kind: readonly Groupable[], limit: SizeLimit): Printed[] {
  // Every rename has a fix of its own, so whole texts as keys would hold each finding a second time.
  const groups = [...groupBy(kind, (one) => digest(JSON.stringify([fateOf(one), one.cause, one.fixes]))).values()];
  const inFull = new Set(
    groups
      .toSorted((a, b) => b.length - a.length)
      .filter((group, rank) => rank < (group.length > FEW ? MAX_LARGE_GROUPS : MAX_IN_FULL)),
  );
  return [
    ...groups.filter((group) => inFull.has(group)).flatMap((group) => asOne(group, limit.bytes / 3)),
    ...inLines(groups.filter((group) => !inFull.has(group)).flat()),
  ];
}

/** A group that is larger than `bytes` is halved, so that a size limit cuts its list and does not drop it whole. */
function asOne(group: readonly Groupable[], bytes: number): Printed[] {
  const [first, ...others] = group;
  if (!first || others.length === 0) return group.map(alone);
  const members: Members = [first, ...others];
  const message = oneForAll(members);
  if (Buffer.byteLength(message) <= bytes) return [standingFor(members, message)];
  const [rarestFirst, half] = [byTypeAndLoss(members).flat(), group.length >> 1];
  return [rarestFirst.slice(0, half), rarestFirst.slice(half)].flatMap((part) => asOne(part, bytes));
}

/** The lines are spread over several findings for the same reason. */
function inLines(findings: readonly Groupable[]): Printed[] {
  const inOrder = [...groupBy(findings, fateOf).values()].flat();
  const pages = groupBy(inOrder.entries(), ([position]) => Math.floor(position / LINES_PER_FINDING));
  return [...pages.values()].map(([[start, first], ...rest]) => {
    const page = [first, ...rest.map(([, finding]) => finding)] as const;
    const texts = [...groupBy(page, fateOf).values()].map((alike) =>
      alike.length > 1 ? oneLineEach(alike, start < MAX_LINES_WITH_DETAILS) : inBrief(alike[0]),
    );
    return standingFor(page, texts.join("\n"));
  });
}

/** What does not fit is counted, at its own level: a block that is left out still blocks. */
function within({ bytes, bytesPerFinding, whereTheRestIs }: SizeLimit, printed: readonly Printed[]): Finding[] {
  let room = bytes;
  const kept: Finding[] = [];
  const left: Printed[] = [];
  for (const one of printed) {
    const size = Buffer.byteLength(one.finding.message) + bytesPerFinding;
    if (size > room) left.push(one);
    else {
      kept.push(one.finding);
      room -= size;
    }
  }
  const counts = [...groupBy(left, ({ finding }) => kindOf(finding)).values()].map((kind) => {
    const count = kind.reduce((sum, one) => sum + one.count, 0);
    const message = `The rest does not fit here: ${counted(count, "more finding")}. ${whereTheRestIs}`;
    return { ...standingFor([kind[0].finding], message).finding, id: NOT_SHOWN };
  });
  return [...kept, ...counts];
}
