// `replace-guard destroy`. No policy pack runs in a plain destroy, so its preview is judged here. The prompt is ours
// and not Pulumi's, because the stack may change while it waits and must be judged again afterwards.
import { isBlocking } from "../model/finding";
import { judgeUntilCurrent, type DeployedStack } from "../pulumi/guarded/deployed-stack";
import { IGNORE_PROTECT, toLiftOrRefuse } from "../pulumi/guarded/lift-protect";
import { InputError } from "../util/input-error";
import { asText } from "../wording/report";
import { endingOf, type Ending } from "./ending";
import { runInForeground } from "./foreground";
import { GOING_AHEAD } from "./hidden-preview";
import { isConfirmedAlready, isOn, leavingOut, valueOf, type Invocation } from "./invocation";
import { askingIn, openStack } from "./open-stack";
import { recordOverride } from "./override";
import { reviewPlan } from "./plan";
import { agrees, requireTerminal } from "./prompts";
import { configFrom } from "./settings";

export async function destroy(invocation: Invocation): Promise<Ending> {
  const choices = { config: configFrom(invocation.settingsFile), override: process.env.REPLACE_GUARD_OVERRIDE };
  const print = printerFor(invocation);
  const judge = async (deployed: DeployedStack) => {
    const { findings, protectedSteps } = await reviewPlan("destroy", invocation, deployed, choices);
    await print(asText(findings));
    const mayLift = !isBlocking(findings) && !isOn(invocation, "ignore-protect");
    const lifts = mayLift && toLiftOrRefuse(protectedSteps, deployed.name).length > 0;
    return { findings, flags: lifts ? [IGNORE_PROTECT] : [] };
  };
  const deployed = await openStack(invocation);
  // The stack is named, in case another is selected in the meantime.
  const stack = `--stack=${deployed.name}`;

  const isOnlyAPreview = isOn(invocation, "preview-only");
  if (isOnlyAPreview || !isConfirmedAlready(invocation)) {
    const { findings, flags } = await judge(deployed);
    if (isBlocking(findings)) return endingOf(false, findings);
    if (!isOnlyAPreview) requireTerminal(invocation, "Nothing was destroyed");

    const { args, env } = leavingOut(invocation, GOING_AHEAD);
    const { ok } = await runInForeground(["destroy", ...args, ...flags, "--preview-only", stack], {
      env: { ...env, PULUMI_SKIP_CONFIRMATIONS: undefined },
    });
    if (!ok || isOnlyAPreview) return endingOf(ok, findings);
    if (!(await agrees("Do you want to perform this destroy?"))) throw new InputError("Nothing was destroyed.");
  }

  const { findings, flags } = await judgeUntilCurrent(askingIn(invocation), deployed, judge);
  if (isBlocking(findings)) return endingOf(false, findings);
  const more = [...flags, ...recordOverride(invocation, choices.config, findings), "--yes", "--skip-preview", stack];
  const { ok } = await runInForeground(["destroy", ...invocation.args, ...more]);
  return endingOf(ok, findings);
}

/** Prints a report unless it repeats the last one, and keeps it out of Pulumi's JSON. */
function printerFor(invocation: Invocation): (report: string) => Promise<void> {
  const printsJson = isOn(invocation, "json") || valueOf(invocation, "output") === "json";
  let last: string | undefined;
  return async (report) => {
    if (report === last) return;
    last = report;
    await new Promise((written) => (printsJson ? process.stderr : process.stdout).write(report, written));
  };
}
