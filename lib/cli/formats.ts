import { isBlocking, type Finding } from "../model/finding";
import { lossesIn } from "../model/losses";
import { asMarkdown, asText } from "../wording/report";
import { inertJson } from "../wording/text";

export const FORMATS = {
  text: asText,
  markdown: (findings: readonly Finding[]) => asMarkdown(findings),
  json: (findings: readonly Finding[]) =>
    `${inertJson({ blocked: isBlocking(findings), losses: lossesIn(findings), findings })}\n`,
};

export type Format = keyof typeof FORMATS;

export const EXIT = { clean: 0, blocked: 1, badInput: 2 } as const;

/** What a subcommand prints, and its exit code. */
export interface Outcome {
  readonly output: string;
  readonly code: number;
}

export const outcomeOf = (findings: readonly Finding[], format: Format): Outcome => ({
  output: FORMATS[format](findings),
  code: isBlocking(findings) ? EXIT.blocked : EXIT.clean,
});

/** A caveat that is no finding. It stays out of standard output, which may be JSON. */
export function note(text: string): void {
  process.stderr.write(`note: ${text}\n`);
}

/** Providers that `doctor` started would keep the process alive; they end with it. */
export function finish({ output, code }: Outcome): void {
  process.stdout.on("error", () => process.exit(code)).write(output, () => process.exit(code));
}
