import { groupBy } from "../util/collections";
import type {
  Audit,
  AuditedResource,
  AuditedStack,
  Manager,
  SelectorUse,
  StackCounts,
  UnguardedType,
} from "../model/audit";
import { parseUrn } from "../model/urn";
import { asCode, fenced, folded, paragraphs, Space } from "./markdown";
import { reasonText } from "./protection";
import { COMMENT_ROOM } from "./report";
import { counted, inert, inertJson, listed, names, word } from "./text";

const TYPES_SHOWN = 10;
const RISKY_TYPES_SHOWN = 50;
const NAMES_SHOWN = 5;
const SHARED_SHOWN = 50;

/** For the title, the headings, the table's head and total, and the notices of what is left out. */
const RESERVED_BYTES = 2000;

const COLUMNS: readonly (readonly [heading: string, key: keyof StackCounts])[] = [
  ["Resources", "resources"],
  ["Guarded", "guarded"],
  ["Unprotected", "unprotected"],
  ["To be deleted", "waitingToBeDeleted"],
];

interface Section {
  readonly heading: string;
  readonly lines: readonly string[];
}

type Row = Audit["stacks"][number];

const readStacks = ({ stacks }: Audit) => stacks.filter((stack) => "counts" in stack);

/** A stack is known by its name, and by its file too where several files hold it. */
function titlesOf({ stacks }: Audit): (stack: Row) => string {
  const byName = groupBy(stacks, ({ name }) => name);
  return ({ name, file }) =>
    file !== undefined && (byName.get(name)?.length ?? 0) > 1 ? `${word(name)} in ${word(file)}` : word(name);
}

const HOW_TO_PROTECT =
  "Run replace-guard protect in each project. What pulumi state protect sets lasts only until the next update.";

const cellsOf = (counts: StackCounts | undefined) =>
  COLUMNS.map(([, key], position) => (counts ? String(counts[key]) : position === 0 ? "not read" : ""));

function summary({ totals, sharedObjects }: Audit): string {
  const { stacks, unread, resources, guarded, unprotected, waitingToBeDeleted } = totals;
  return [
    `${guarded} of ${counted(resources, "resource")} guarded in ${counted(stacks - unread, "stack")}`,
    `${unprotected} unprotected`,
    ...(waitingToBeDeleted > 0 ? [`${waitingToBeDeleted} waiting to be deleted`] : []),
    ...(sharedObjects.length > 0 ? [`${counted(sharedObjects.length, "object")} in more than one stack`] : []),
    ...(unread > 0 ? [`${counted(unread, "stack")} not read`] : []),
  ].join(", ");
}

function resourceText({ urn }: AuditedResource): string {
  const { name, type } = parseUrn(urn);
  return `${word(name)} (${word(type)})`;
}

const spread = ({ resources, stacks }: { resources: number; stacks: number }) =>
  `${counted(resources, "resource")} in ${counted(stacks, "stack")}`;

function riskText({ risk, why, signs = [] }: UnguardedType): string {
  if (risk === "data") return ` (may hold data, by ${listed(signs.map(inert))})`;
  if (risk === "exempt") return " (selected by unguard)";
  if (risk === "outage") return " (class routine: a replace gets a warning)";
  return why ? " (class routine)" : "";
}

/** `extent` says how many there are of a type. Those that may hold data get more room than the others. */
export function typeLines(
  types: readonly UnguardedType[],
  extent: (type: UnguardedType) => string,
  whereTheRestIs: string,
): string[] {
  const shown = Math.min(types.filter(({ risk }) => risk === "data").length, RISKY_TYPES_SHOWN) + TYPES_SHOWN;
  const lines = types.slice(0, shown).map((entry) => `${word(entry.type)}: ${extent(entry)}${riskText(entry)}`);
  return types.length > shown ? [...lines, `and ${types.length - shown} more, which ${whereTheRestIs} lists`] : lines;
}

function selectorText(use: SelectorUse, everywhere: string): string {
  const states = {
    "matches-nothing": `matches nothing in ${everywhere}`,
    "only-components": 'matches only components, so it does nothing. For what is inside one, write {"component": NAME}',
    expired: "has expired",
  };
  return `${use.setting} ${inert(JSON.stringify(use.selector))} ${use.idle ? states[use.idle] : `matches ${spread(use)}`}`;
}

const HOW_TO_UNSHARE =
  "In all but one stack, set retainOnDelete and update. Then take the resource out of the program, or read it with get().";

function sharedLines({ sharedObjects }: Audit): string[] {
  const managerText = ({ stack, urn, retained }: Manager) =>
    `${word(parseUrn(urn).name)} in ${word(stack)}${retained ? " (retained on delete)" : ""}`;
  const lines = sharedObjects.map(({ type, managers }) => `${word(type)}: ${listed(managers.map(managerText))}`);
  const rest =
    lines.length > SHARED_SHOWN ? [`and ${lines.length - SHARED_SHOWN} more, which --format json lists`] : [];
  return lines.length > 0 ? [...lines.slice(0, SHARED_SHOWN), ...rest, HOW_TO_UNSHARE] : [];
}

/** What concerns the whole fleet, the most urgent first. */
function fleetSections(audit: Audit): Section[] {
  const { stacks, totals, unguardedTypes, selectors } = audit;
  const title = titlesOf(audit);
  const inEachStack = (linesOf: (stack: AuditedStack) => string[]) =>
    readStacks(audit).flatMap((stack) => linesOf(stack).map((line) => `${title(stack)}: ${line}`));
  const everywhere = totals.unread > 0 ? "the stacks that were read" : "any of these stacks";
  const selectorLines = (isIdle: boolean) =>
    selectors.filter(({ idle }) => Boolean(idle) === isIdle).map((use) => selectorText(use, everywhere));

  return [
    { heading: "Not read", lines: stacks.flatMap((row) => ("error" in row ? [`${title(row)}: ${row.error}`] : [])) },
    { heading: "Managed by more than one stack: what one of them deletes, the others lose", lines: sharedLines(audit) },
    {
      heading: "Waiting to be deleted: old copies that an unfinished replace left in state",
      lines: inEachStack(({ waitingToBeDeleted }) =>
        waitingToBeDeleted.map((old) => `${resourceText(old)}${old.guarded ? ", guarded" : ""}`),
      ),
    },
    {
      heading: "Guarded and tainted: the next update plans a replace",
      lines: inEachStack(({ guarded }) => guarded.filter(({ tainted }) => tainted).map(resourceText)),
    },
    {
      heading: "To protect what is unprotected",
      lines: audit.totals.unprotected > 0 ? [HOW_TO_PROTECT] : [],
    },
    {
      heading: 'Tags not read: there a selector with "stackTags" guards all that it might, and exempts nothing',
      lines: readStacks(audit).flatMap((stack) => (stack.lacksStackTags ? [title(stack)] : [])),
    },
    { heading: "Selectors that do nothing", lines: selectorLines(true) },
    { heading: "Selectors in use", lines: selectorLines(false) },
    {
      heading: "Not guarded, the riskiest first",
      lines: typeLines(unguardedTypes, spread, "--format json"),
    },
  ].filter(({ lines }) => lines.length > 0);
}

/** A line for each type and standing. The audit of one stack names every resource. */
function stackSections(audit: Audit): Section[] {
  const title = titlesOf(audit);
  const most = audit.stacks.length === 1 ? Infinity : NAMES_SHOWN;
  const standing = ({ protected: isProtected, allowed, urn, why }: AuditedResource) =>
    `${isProtected ? "protected  " : "unprotected"}  ${word(parseUrn(urn).type)}` +
    (why ? `, by ${reasonText(why)}` : "") +
    (allowed.length > 0 ? ` (a rule allows any ${allowed.join(" or ")})` : "");
  return readStacks(audit)
    .filter(({ guarded }) => guarded.length > 0)
    .map((stack) => ({
      heading: `Guarded in ${title(stack)}`,
      lines: [...groupBy(stack.guarded, standing)]
        .sort(([a, [first]], [b, [second]]) => Number(first.protected) - Number(second.protected) || (a < b ? -1 : 1))
        .map(
          ([start, group]) =>
            `${start}: ${names(
              group.map(({ urn }) => parseUrn(urn)),
              most,
            )}`,
        ),
    }));
}

const indented = ({ heading, lines }: Section) => [heading, ...lines.map((line) => `  ${line}`)].join("\n");

function auditText(audit: Audit): string {
  const title = titlesOf(audit);
  const rows = [
    ["Stack", ...COLUMNS.map(([heading]) => heading)],
    ...audit.stacks.map((stack) => [title(stack), ...cellsOf("counts" in stack ? stack.counts : undefined)]),
    ["Total", ...cellsOf(audit.totals)],
  ];
  const width = rows.reduce((widest, [name = ""]) => Math.max(widest, name.length), 0);
  const table = rows.map(([name = "", ...cells]) =>
    [name.padEnd(width), ...cells.map((cell, i) => cell.padStart(COLUMNS[i]?.[0].length ?? 0))].join("  ").trimEnd(),
  );
  const sections = [...fleetSections(audit), ...stackSections(audit)].map(indented);
  return [table.join("\n"), ...sections, `replace-guard: ${summary(audit)}.\n`].join("\n\n");
}

/** Room goes to what concerns the whole fleet, then to the table's rows, and then to each stack's resources. */
function auditMarkdown(audit: Audit): string {
  const title = titlesOf(audit);
  const row = (cells: readonly string[]) => `| ${cells.join(" | ")} |`;
  const space = new Space(COMMENT_ROOM.bytes - RESERVED_BYTES);
  const sections = fleetSections(audit).map(
    ({ heading, lines }) => `#### ${heading}\n\n${fenced(space.take(lines).join("\n"))}`,
  );
  const rows = space.take(
    audit.stacks.map((stack) => row([asCode(title(stack)), ...cellsOf("counts" in stack ? stack.counts : undefined)])),
  );
  const table = [
    row(["Stack", ...COLUMNS.map(([heading]) => heading)]),
    row(["---", ...COLUMNS.map(() => "--:")]),
    ...rows,
    row(["**Total**", ...cellsOf(audit.totals)]),
  ];
  const isCutShort = space.hasLeftOut;

  const all = stackSections(audit).map((section) => `${indented(section)}\n`);
  const shown = space.take(all);
  const others = all.length - shown.length;
  return paragraphs(
    `### replace-guard: ${summary(audit)}\n`,
    `${table.join("\n")}\n`,
    ...sections,
    isCutShort ? "Some lines above are left out for want of room. `--format json` has them all.\n" : "",
    shown.length > 0 ? folded("Guarded resources", fenced(shown.join("\n").trimEnd())) : "",
    others > 0 ? `\`--format json\` lists those of the other ${counted(others, "stack")}.\n` : "",
  );
}

export const AUDIT_FORMATS = {
  text: auditText,
  markdown: auditMarkdown,
  json: (audit: Audit) => `${inertJson(audit)}\n`,
};
