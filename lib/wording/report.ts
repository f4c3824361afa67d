import type { Finding } from "../model/finding";
import { grouped, NOT_SHOWN, type SizeLimit } from "./group";
import { counted } from "./text";

const blocks = ({ level }: Finding) => level === "mandatory";

function tally(findings: readonly Finding[]): string {
  if (findings.length === 0) return "no findings";
  const mandatory = findings.filter(blocks).length;
  return `${counted(mandatory, "mandatory finding")}, ${findings.length - mandatory} advisory`;
}

export function asText(findings: readonly Finding[]): string {
  const entries = grouped(findings).map(
    ({ level, policy, message }) => `[${level}] ${policy}\n${message.replace(/^/gm, "  ")}\n`,
  );
  return [...entries, `replace-guard: ${tally(findings)}.\n`].join("\n");
}

/** GitHub refuses a comment of more than 65,536 characters. */
const MARKDOWN_LIMIT: SizeLimit = {
  bytes: 58_000,
  bytesPerFinding: 80,
  whereTheRestIs: "See the log, or `--format json`.",
};

/** Users' text appears only inside code fences that it cannot close. */
export function fenced(text: string): string {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return `${fence}text\n${text}\n${fence}\n`;
}

export function asMarkdown(findings: readonly Finding[], heading = ""): string {
  const entries = grouped(findings, MARKDOWN_LIMIT).map(
    ({ level, policy, id, message }) =>
      `**${level}** \`${policy}\`\n\n${id === NOT_SHOWN ? `${message}\n` : fenced(message)}`,
  );
  return [`### replace-guard: ${tally(findings)}\n`, ...(heading ? [fenced(heading)] : []), ...entries].join("\n");
}
