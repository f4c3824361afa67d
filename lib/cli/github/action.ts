// What action.yml runs.
import { relative } from "node:path";
import { addToStepSummary } from "../../pulumi/step-summary";
import { digest } from "../../util/digest";
import { InputError } from "../../util/input-error";
import { asMarkdown, COMMENT_ROOM, type Room } from "../../wording/report";
import { word } from "../../wording/text";
import type { Ending } from "../ending";
import { EXIT } from "../formats";
import { readInvocation } from "../invocation";
import { OPERATIONS } from "../operations";
import { GitHubError, keepComment, pullRequestOf } from "./comment";
import { takeInputs, type Inputs } from "./inputs";
import { outputsOf, setOutputs } from "./outputs";

function argsOf({ command, stack, workDir, settings, args }: Inputs): string[] {
  return [
    `--stack=${stack}`,
    `--cwd=${workDir}`,
    "--non-interactive",
    // An update still previews first. With --skip-preview it may go on after a failed one, as in Pulumi's own Action.
    ...(command === "preview" ? [] : ["--yes", "--skip-preview"]),
    ...(settings === undefined ? [] : [`--config=${settings}`]),
    ...args,
  ];
}

/** The project's directory, the same on every runner. */
const placeOf = ({ workDir }: Inputs) => relative(process.cwd(), workDir).replaceAll("\\", "/");

const FAILED = "**The command failed, so there may be more than this. See the log.**\n\n";

function markdownOf(inputs: Inputs, { code, findings }: Ending, room: Room): string {
  const place = placeOf(inputs);
  const heading = `pulumi ${inputs.command} on ${word(inputs.stack)}${place && ` in ${word(place)}`}`;
  const warning = code === EXIT.badInput ? FAILED : "";
  return warning + asMarkdown(findings, heading, { ...room, bytes: room.bytes - warning.length });
}

/** The exit code does the guarding, so a comment that cannot be written, as from a fork, is only a warning. */
async function comment(inputs: Inputs, ending: Ending): Promise<void> {
  try {
    const pull = inputs.comments ? pullRequestOf(process.env, inputs.token) : undefined;
    if (!pull) return;
    await keepComment(pull, {
      key: digest(placeOf(inputs), inputs.stack).slice(0, 16),
      text: markdownOf(inputs, ending, COMMENT_ROOM),
      isNews: ending.findings.length > 0,
    });
  } catch (error) {
    const cause = error instanceof GitHubError ? error.message : "GitHub could not be reached";
    const hint = "The token needs the permission pull-requests: write, which a fork's pull request does not get.";
    process.stdout.write(`::warning title=replace-guard::The comment was not written: ${cause}. ${hint}\n`);
  }
}

async function operate(inputs: Inputs): Promise<Ending> {
  try {
    return await OPERATIONS[inputs.command](readInvocation(argsOf(inputs)));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // An earlier comment must not go on standing for this commit.
    process.stderr.write(`error: ${error.message}\n`);
    return { code: EXIT.badInput, findings: [] };
  }
}

export async function runAction(): Promise<number> {
  const inputs = takeInputs(process.env);
  const ending = await operate(inputs);
  const { code, findings } = ending;
  setOutputs(outputsOf(ending));
  // The pack writes the step summary itself, but does not run in a destroy.
  if (inputs.command === "destroy" && findings.length > 0)
    await addToStepSummary((room) => markdownOf(inputs, ending, room));
  await comment(inputs, ending);
  return code;
}
