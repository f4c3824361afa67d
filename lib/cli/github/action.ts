// What action.yml runs.
import { addToStepSummary } from "../../pulumi/step-summary";
import { digest } from "../../util/digest";
import { COMMENT_ROOM } from "../../wording/report";
import type { Outcome } from "../formats";
import { GitHubError, keepComment, pullRequestOf } from "./comment";
import { takeInputs, type Inputs } from "./inputs";
import { outputsOf, setOutputs } from "./outputs";
import { placeOf, runCommand, type Result } from "./run-command";

/** A later run finds its comment by this. */
const commentKeyOf = (inputs: Inputs) =>
  digest(placeOf(inputs), inputs.stack, ...(inputs.all ? ["--all"] : [])).slice(0, 16);

/** The exit code does the guarding, so a comment that cannot be written, as from a fork, is only a warning. */
async function comment(inputs: Inputs, { isNews, markdownIn }: Result): Promise<void> {
  try {
    const pull = inputs.comments ? pullRequestOf(process.env, inputs.token) : undefined;
    if (pull) await keepComment(pull, { key: commentKeyOf(inputs), text: markdownIn(COMMENT_ROOM), isNews });
  } catch (error) {
    const cause = error instanceof GitHubError ? error.message : "GitHub could not be reached";
    const hint = "The token needs the permission pull-requests: write, which a fork's pull request does not get.";
    process.stdout.write(`::warning title=replace-guard::The comment was not written: ${cause}. ${hint}\n`);
  }
}

export async function runAction(): Promise<Outcome> {
  const inputs = takeInputs(process.env);
  const result = await runCommand(inputs);
  setOutputs(outputsOf(result));
  // The pack writes the step summary of one stack's preview or update itself.
  if ((inputs.all || inputs.command === "destroy") && result.isNews) await addToStepSummary(result.markdownIn);
  await comment(inputs, result);
  return { output: result.text ?? "", code: result.code };
}
