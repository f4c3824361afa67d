import { findProject } from "../pulumi/host/project";
import { parseJson, readJsonFile } from "../pulumi/json-file";
import { checkSize } from "../pulumi/json-limits";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import { reviewSaved } from "../pulumi/preview/review-saved";
import { languageOf, type Language } from "../wording/code";
import { note, outcomeOf, type Format, type Outcome } from "./formats";
import type { SettingsOptions } from "./options";
import { configFrom } from "./settings";

export interface CheckOptions extends SettingsOptions {
  readonly format: Format;
  readonly stack?: string;
  readonly language?: Language;
}

export async function readStandardInput(): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    checkSize((size += chunk.length), "The input");
    chunks.push(chunk);
  }
  return parseJson(Buffer.concat(chunks), "The input");
}

export async function check(file: string, options: CheckOptions): Promise<Outcome> {
  const config = configFrom(options.settingsFile);
  const preview = readSavedPreview(file === "-" ? await readStandardInput() : readJsonFile(file));
  if (preview.hidesAncestors && config.guardSettings.guard.some(({ name, urn, component }) => name ?? urn ?? component))
    note("unchanged components are left out, so a guard on one's name may be missed. Preview with --show-sames.");
  const findings = await reviewSaved(preview, {
    config,
    stack: options.stack,
    language: options.language ?? languageOf(findProject(process.cwd())?.runtime),
    override: process.env.REPLACE_GUARD_OVERRIDE,
  });
  return outcomeOf(findings, options.format);
}
