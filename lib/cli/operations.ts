// `replace-guard preview`, `up` and `destroy`.
import { configOf } from "../../policies";
import { isOverridden, packFlags, withOwnPack } from "../pulumi/guarded/packs";
import { handOver } from "../pulumi/host/handed-command";
import { withHandedPlan } from "../pulumi/preview/handed-plan";
import { settingsFrom } from "./config-file";
import { destroy } from "./destroy";
import { endingOf, type Ending } from "./ending";
import { pulumiExecutable, runInForeground } from "./foreground";
import { isConfirmedAlready, type Invocation } from "./invocation";
import { cliMinorIn, openStackIfAny } from "./open-stack";
import { wouldPrompt } from "./passphrase";
import { AS_TYPED, planAhead } from "./plan-ahead";

/** The Pulumi command with this pack. The pack judges, and Pulumi prints its findings. */
async function runWithPack(command: "preview" | "up", invocation: Invocation): Promise<Ending> {
  const settings = settingsFrom(invocation.settingsFile);
  const cliMinor = await cliMinorIn(invocation);
  // At a prompt the program may still be edited, so a plan that was made before it would not do.
  const plansAhead =
    command === "up" && isConfirmedAlready(invocation) && !isOverridden(configOf(settings), process.env);
  // Opening the stack asks for its passphrase.
  if (!plansAhead && wouldPrompt(invocation)) await openStackIfAny(invocation);
  const { offer, flags } = plansAhead ? await planAhead(invocation, cliMinor) : AS_TYPED;

  return withOwnPack({ settings, cliMinor }, async ({ pack, env, findingsSoFar }) => {
    const args = [command, ...invocation.args, ...flags, ...packFlags([...invocation.otherPacks, pack])];
    const handed = handOver({ executable: pulumiExecutable(), cwd: process.cwd(), args });
    const { ok } = await withHandedPlan(offer, (plan) =>
      runInForeground(args, { env: { ...env, ...handed, ...plan } }),
    );
    return endingOf(ok, findingsSoFar());
  });
}

export const OPERATIONS = {
  preview: (invocation: Invocation) => runWithPack("preview", invocation),
  up: (invocation: Invocation) => runWithPack("up", invocation),
  destroy,
} satisfies Record<string, (invocation: Invocation) => Promise<Ending>>;
