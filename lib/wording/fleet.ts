// The one report of `preview --all`.
import { isBlocking, type Finding } from "../model/finding";
import type { StackResult } from "../model/fleet";
import { groupBy } from "../util/collections";
import { grouped } from "./group";
import { wrapped } from "./name-list";
import { fenced } from "./report";
import { placeOf, sharedCauses, sharedCauseText, stacksOf } from "./shared-causes";
import { counted, inertJson } from "./text";

const STATUSES = ["failed", "blocked", "clean", "skipped"] as const;

const having = (status: StackResult["status"], stacks: readonly StackResult[]) =>
  stacks.filter((stack) => stack.status === status);

/** Such as "1 failed, 2 blocked, 37 clean (3 with advice)". */
function tally(stacks: readonly StackResult[]): string {
  const advised = having("clean", stacks).filter(({ findings }) => findings.length > 0).length;
  const counts = STATUSES.flatMap((status) => {
    const { length } = having(status, stacks);
    const remark = status === "clean" && advised > 0 ? ` (${advised} with advisory findings)` : "";
    return length > 0 ? `${length} ${status}${remark}` : [];
  });
  return `${counted(stacks.length, "stack")}: ${counts.join(", ")}`;
}

interface Entry extends Pick<Finding, "level" | "policy" | "message"> {
  /** Follows "in". */
  readonly place: string;
}

/** Blocks first. At each level, what several stacks share comes before what each has alone. */
function entriesOf(stacks: readonly StackResult[]): Entry[] {
  const shared = sharedCauses(stacks);
  const inShared = new Set(shared.flat().map(({ finding }) => finding));
  const entries = [
    ...shared.map((group) => {
      const place = `${stacksOf(group).length} stacks, for one cause`;
      return { ...group[0].finding, place, message: sharedCauseText(group) };
    }),
    ...stacks.flatMap((stack) =>
      grouped(stack.findings.filter((one) => !inShared.has(one))).map((one) => ({ ...one, place: placeOf(stack) })),
    ),
  ];
  return entries.sort((a, b) => Number(b.level === "mandatory") - Number(a.level === "mandatory"));
}

const HEADINGS = { failed: "Failed, so not known to be safe", skipped: "Skipped" };

function problemsOf(stacks: readonly StackResult[]): { heading: string; text: string }[] {
  return (["failed", "skipped"] as const).flatMap((status) => {
    const byProblem = [...groupBy(having(status, stacks), ({ problem }) => problem ?? "")];
    const lines = byProblem.flatMap(([problem, alike]) => [problem, ...wrapped("   ", alike.map(placeOf))]);
    return lines.length > 0 ? { heading: HEADINGS[status], text: lines.join("\n") } : [];
  });
}

const indented = (heading: string, text: string) => `${heading}\n${text.replace(/^/gm, "  ")}\n`;

/** A terminal shows the end, so what failed stands there. */
function fleetText(stacks: readonly StackResult[]): string {
  return [
    ...entriesOf(stacks).map(({ level, policy, place, message }) =>
      indented(`[${level}] ${policy} in ${place}`, message),
    ),
    ...problemsOf(stacks).map(({ heading, text }) => indented(heading, text)),
    `replace-guard: ${tally(stacks)}.\n`,
  ].join("\n");
}

function fleetMarkdown(stacks: readonly StackResult[]): string {
  return `### replace-guard: ${tally(stacks)}\n\n${fenced(fleetText(stacks).trimEnd())}`;
}

function fleetJson(stacks: readonly StackResult[]): string {
  const causes = sharedCauses(stacks).map((shared) => {
    const { policy, level, cause } = shared[0].finding;
    return {
      policy,
      level,
      cause,
      findings: shared.map(({ stack, finding }) => ({ stack: stack.name, urn: finding.urn })),
    };
  });
  const totals = Object.fromEntries(STATUSES.map((status) => [status, having(status, stacks).length]));
  const blocked = stacks.some(({ findings }) => isBlocking(findings));
  return `${inertJson({ blocked, failed: having("failed", stacks).length > 0, totals, sharedCauses: causes, stacks })}\n`;
}

export const FLEET_FORMATS = { text: fleetText, markdown: fleetMarkdown, json: fleetJson };
