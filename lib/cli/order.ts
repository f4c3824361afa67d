import { resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Finding } from "../model/finding";
import { InputError } from "../util/input-error";
import type { Goal } from "../model/resource";
import { findInstabilities, type Instability } from "./run-differences";
import { formatPath } from "../properties/path";
import { findProject } from "../pulumi/host/project";
import { parseJson } from "../pulumi/json-file";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import { languageOf, type Language } from "../wording/code";
import { render } from "../wording/message";
import { UNSTABLE_SOURCES } from "../wording/order";
import { label, names, pathText } from "../wording/text";
import { outcomeOf, type Format, type Outcome } from "./formats";
import { runPulumi } from "./pulumi";

export interface OrderOptions {
  readonly runs: number;
  readonly format: Format;
}

function preview(pulumiFlags: readonly string[], seed: number): readonly Goal[] {
  const { ok, output } = runPulumi(["preview", "--json", "--show-sames", ...pulumiFlags], {
    PYTHONHASHSEED: `${seed}`,
  });
  if (!ok && !output.includes("{")) throw new InputError("pulumi preview failed.");
  return readSavedPreview(parseJson(output, "The output of pulumi preview")).goals;
}

function headline(found: Instability): string {
  if (found.kind === "list")
    return `${pathText(found.path)} of ${label(found.resource)} changes its order from run to run.`;
  return found.kind === "contents"
    ? `${label(found.resource)} and its siblings trade their contents from run to run: ${names(found.siblings)}. Name them by content, not by position.`
    : `${label(found.resource)} is not in every run. These names come and go: ${names(found.siblings)}.`;
}

function findingFrom(found: Instability, language: Language): Finding {
  const { urn, name, type } = found.resource;
  const harmless = found.kind === "list" && found.harmless;
  const advice = harmless
    ? "It costs nothing today: no run plans a change to this resource."
    : `Look for ${UNSTABLE_SOURCES[language]}. If it is deployed already, keep the deployed order.`;
  const paths = found.kind === "list" ? [formatPath(found.path)] : [];
  return {
    policy: "stable-list-order",
    id: `unstable-${found.kind}`,
    level: harmless ? "advisory" : "mandatory",
    urn,
    name,
    type,
    paths,
    ...render({ headline: headline(found), fixes: [{ aim: "none", text: advice }] }),
  };
}

export function order(pulumiFlags: readonly string[], { runs, format }: OrderOptions): Outcome {
  const previews = Array.from({ length: runs }, (_, position) => {
    if (process.stderr.isTTY) process.stderr.write(`Preview ${position + 1} of ${runs}…\n`);
    return preview(pulumiFlags, position + 1);
  });
  const { values } = parseArgs({
    args: [...pulumiFlags],
    options: { cwd: { type: "string", short: "C" } },
    strict: false,
  });
  const language = languageOf(findProject(resolve(String(values.cwd ?? ".")))?.runtime);
  return outcomeOf(
    findInstabilities(previews).map((found) => findingFrom(found, language)),
    format,
  );
}
