// What the pack would do in an update of this stack, tried with no update.
import { askForPlan, type StackRun } from "../../gate/stack-run";
import { UpdatePhase } from "../../gate/update";
import type { Finding } from "../../model/finding";
import type { Oracle } from "../../model/oracle";
import { asGoal } from "../../model/resource";
import type { State } from "../../model/state";
import { accessTo } from "../../pulumi/stack-run";
import type { Config } from "../../settings/config";
import { uniqueBy } from "../../util/collections";
import { lazy } from "../../util/memo";
import { languageOf } from "../../wording/code";
import { problemOf } from "../../wording/gaps";
import { grouped } from "../../wording/group";
import type { CurrentStack } from "../current-stack";
import { checkFrom, type Check } from "./check";

const REASON = "doctor checks that it can get a plan";

export function rehearsalOf(
  { host, exports, stackConfig }: CurrentStack,
  state: State,
  oracle: Oracle,
  config: Config,
): StackRun {
  const access = accessTo(host, exports, state);
  return {
    ...access,
    // Both checks need the plan.
    previewInEngine: lazy(() => access.previewInEngine(REASON)),
    config,
    stackConfig,
    oracle,
    stack: host.stackName,
    language: languageOf(host.project?.runtime),
  };
}

export async function checkPlan(run: StackRun): Promise<Check> {
  const subject = "The pack can get Pulumi's plan";
  if (run.config.guardSettings.askEngine === "never") {
    const cause = 'the settings have "askEngine": "never", so the pack sees a delete only once it is done';
    return { subject, problem: problemOf(cause, "remove that, if the program can be previewed"), isOnlyANote: true };
  }
  const { gap } = await askForPlan(run, REASON);
  return checkFrom(subject, gap ? { gap } : {}, run.stack);
}

/** Reviews the plan, and then takes each resource through its step as state holds it. */
export async function checkUpdate(run: StackRun): Promise<Check> {
  const phase = new UpdatePhase(run);
  // The engine sends a policy neither a resource that is only read, nor one inside a Terraform module.
  const sent = run.state.resources.filter(({ external, viewOf }) => !external && viewOf === undefined);
  const findings: Finding[] = [];
  for (const old of sent) findings.push(...(await phase.resource(asGoal(old))));
  findings.push(...(await phase.stack(sent)));

  const subject = "An update passes";
  const blocks = findings.filter(({ level }) => level === "mandatory");
  if (blocks.length === 0) return { subject };
  const lines = grouped(uniqueBy(blocks, ({ message }) => message)).flatMap(({ message }) => message.split("\n"));
  return { subject, problem: ["the pack would block it.", ...lines].join("\n        ") };
}
