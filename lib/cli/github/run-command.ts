// Runs what the Action's inputs ask for: a command on one stack, or the preview of them all.
import { relative } from "node:path";
import type { Finding } from "../../model/finding";
import { lossesInStacks } from "../../model/fleet";
import { lossesIn, type GuardedLoss } from "../../model/losses";
import { InputError } from "../../util/input-error";
import { FLEET_FORMATS, fleetMarkdown } from "../../wording/fleet";
import { asMarkdown, type Room } from "../../wording/report";
import { word } from "../../wording/text";
import type { Ending } from "../ending";
import { EXIT } from "../formats";
import { readInvocation } from "../invocation";
import { OPERATIONS } from "../operations";
import { previewAll } from "../preview-all";
import type { Inputs } from "./inputs";

/** What came of the command. */
export interface Result {
  readonly code: number;
  readonly findings: readonly Finding[];
  readonly losses: readonly GuardedLoss[];
  /** Whether a reviewer needs to hear of it. */
  readonly isNews: boolean;
  /** For the log, unless the command has printed its findings. */
  readonly text?: string;
  readonly markdownIn: (room: Room) => string;
}

function argsOf({ command, stack, all, workDir, settings, args }: Inputs): string[] {
  const stacks = all ? (stack.match(/\S+/g) ?? []) : [stack];
  return [
    ...stacks.map((name) => `--stack=${name}`),
    `--cwd=${workDir}`,
    "--non-interactive",
    // An update still previews first. With --skip-preview it may go on after a failed one, as in Pulumi's own Action.
    ...(command === "preview" ? [] : ["--yes", "--skip-preview"]),
    ...(settings === undefined ? [] : [`--config=${settings}`]),
    ...args,
  ];
}

/** The working directory, the same on every runner. */
export const placeOf = ({ workDir }: Inputs): string => relative(process.cwd(), workDir).replaceAll("\\", "/");

const FAILED = "**The command failed, so there may be more than this. See the log.**\n\n";

function resultOf(inputs: Inputs, { code, findings }: Ending): Result {
  const place = placeOf(inputs);
  const stack = inputs.all ? "all stacks" : word(inputs.stack);
  const heading = `pulumi ${inputs.command} on ${stack}${place && ` in ${word(place)}`}`;
  const warning = code === EXIT.badInput ? FAILED : "";
  return {
    code,
    findings,
    losses: lossesIn(findings),
    isNews: findings.length > 0,
    markdownIn: (room) => warning + asMarkdown(findings, heading, { ...room, bytes: room.bytes - warning.length }),
  };
}

async function previewAllStacks(inputs: Inputs): Promise<Result> {
  const { code, stacks } = await previewAll(readInvocation(argsOf(inputs)));
  return {
    code,
    findings: stacks.flatMap(({ findings }) => findings),
    losses: lossesInStacks(stacks),
    isNews: stacks.some(({ status, findings }) => status === "failed" || findings.length > 0),
    text: FLEET_FORMATS.text(stacks),
    markdownIn: (room) => fleetMarkdown(stacks, room),
  };
}

export async function runCommand(inputs: Inputs): Promise<Result> {
  try {
    if (inputs.all) return await previewAllStacks(inputs);
    return resultOf(inputs, await OPERATIONS[inputs.command](readInvocation(argsOf(inputs))));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // An earlier comment must not go on standing for this commit.
    process.stderr.write(`error: ${error.message}\n`);
    return resultOf(inputs, { code: EXIT.badInput, findings: [] });
  }
}
