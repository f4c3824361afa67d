import type { Finding } from "../model/finding";
import { grouped } from "./group";
import { counted } from "./text";

const blocks = ({ level }: Finding) => level === "mandatory";

function tally(findings: readonly Finding[]): string {
  if (findings.length === 0) return "no findings";
  const mandatory = findings.filter(blocks).length;
  return `${counted(mandatory, "mandatory finding")}, ${findings.length - mandatory} advisory`;
}

const inOrder = (findings: readonly Finding[]) =>
  grouped(findings).sort((a, b) => Number(blocks(b)) - Number(blocks(a)));

export function asText(findings: readonly Finding[]): string {
  const entries = inOrder(findings).map(
    ({ level, policy, message }) => `[${level}] ${policy}\n${message.replace(/^/gm, "  ")}\n`,
  );
  return [...entries, `replace-guard: ${tally(findings)}.\n`].join("\n");
}

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_MARKDOWN = 60_000;

function fitting(entries: readonly string[]): string[] {
  let size = 0;
  const kept = entries.filter((entry) => (size += entry.length + 1) <= MAX_MARKDOWN);
  return kept.length < entries.length
    ? [...kept, "The rest does not fit here. See the log, or `--format json`.\n"]
    : kept;
}

/** Users' text appears only inside code fences that it cannot close. */
export function asMarkdown(findings: readonly Finding[], heading = ""): string {
  const fenced = (text: string) => {
    const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
    return `${fence}text\n${text}\n${fence}`;
  };
  const entries = inOrder(findings).map(
    ({ level, policy, message }) => `**${level}** \`${policy}\`\n\n${fenced(message)}\n`,
  );
  return [
    `### replace-guard: ${tally(findings)}\n`,
    ...(heading ? [`${fenced(heading)}\n`] : []),
    ...fitting(entries),
  ].join("\n");
}
