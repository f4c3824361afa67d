import { Config } from "../config/config";
import { mergeLayers } from "../config/layers";
import { findProject } from "../pulumi/host/project";
import { checkSize, parseJson, readConfigFile, readJsonFile } from "../pulumi/json-file";
import { readSavedPreview } from "../pulumi/preview-json";
import { reviewSaved } from "../pulumi/review-saved";
import { languageOf, type Language } from "../wording/code";
import { outcomeOf, type Format, type Outcome } from "./formats";

export interface CheckOptions {
  readonly format: Format;
  readonly config?: string;
  readonly stack?: string;
  readonly language?: Language;
}

export const configFrom = (file: string | undefined): Config =>
  new Config(mergeLayers(file === undefined ? {} : readConfigFile(file)));

async function readStandardInput(): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    checkSize((size += chunk.length), "The input");
    chunks.push(chunk);
  }
  return parseJson(Buffer.concat(chunks), "The input");
}

export async function check(file: string, { format, config, stack, language }: CheckOptions): Promise<Outcome> {
  const choices = {
    stack,
    config: configFrom(config),
    language: language ?? languageOf(findProject(process.cwd())?.runtime),
    override: process.env.REPLACE_GUARD_OVERRIDE,
  };
  const preview = readSavedPreview(file === "-" ? await readStandardInput() : readJsonFile(file));
  if (preview.mayHideDeletes) {
    process.stderr.write(
      "note: a resource is deleted first. To see all that goes with it, preview with --show-replacement-steps.\n",
    );
  }
  return outcomeOf(await reviewSaved(preview, choices), format);
}
