// `replace-guard preview`, `up` and `destroy`.
import { configOf } from "../../policies";
import { IGNORE_PROTECT, withProtectLifted } from "../pulumi/guarded/lift-protect";
import { activeOverride, packFlags, withOwnPack } from "../pulumi/guarded/packs";
import { handOver } from "../pulumi/host/handed-command";
import { withHandedPlan } from "../pulumi/preview/handed-plan";
import type { Config } from "../settings/config";
import { InputError } from "../util/input-error";
import { destroy } from "./destroy";
import { endingOf, type Ending } from "./ending";
import { pulumiExecutable, runInForeground } from "./foreground";
import { EXIT, note } from "./formats";
import { GOING_AHEAD, ONLY_FOR_THE_REAL_RUN } from "./hidden-preview";
import { isConfirmedAlready, leavingOut, type Invocation } from "./invocation";
import { askingIn, cliMinorIn, openStackIfAny } from "./open-stack";
import { planInEmergency } from "./override";
import { wouldPrompt } from "./passphrase";
import { AS_TYPED, planAhead, planPastProtect, type PlannedUpdate } from "./plan-ahead";
import { agrees, canAsk } from "./prompts";
import { settingsFrom } from "./settings";
import { outlastingSignals } from "./signals";

interface Setup {
  readonly settings: unknown;
  readonly config: Config;
  readonly cliMinor: number;
}

async function setupFor(invocation: Invocation): Promise<Setup> {
  const settings = settingsFrom(invocation.settingsFile);
  return { settings, config: configOf(settings), cliMinor: await cliMinorIn(invocation) };
}

/** The Pulumi command with this pack. The pack judges, and Pulumi prints its findings. */
function runWithPack(
  command: "preview" | "up",
  invocation: Invocation,
  setup: Setup,
  { offer, flags, lift }: PlannedUpdate,
  leftOut: readonly string[] = [],
): Promise<Ending> {
  return withOwnPack(setup, async ({ pack, env, findingsSoFar }) => {
    const typed = leavingOut(invocation, leftOut);
    const args = [command, ...typed.args, ...flags, ...packFlags([...invocation.otherPacks, pack])];
    const handed = handOver({ executable: pulumiExecutable(), cwd: process.cwd(), args });
    const { ok } = await withHandedPlan(offer, (plan) => {
      const run = () => runInForeground(args, { env: { ...typed.env, ...env, ...handed, ...plan } });
      return outlastingSignals(() => withProtectLifted(lift, askingIn(invocation), note, run));
    });
    return endingOf(ok, findingsSoFar());
  });
}

/** In an emergency nothing blocks, so nothing is planned or lifted. */
async function previewInEmergency(invocation: Invocation, setup: Setup): Promise<Ending> {
  // Opening the stack asks for its passphrase.
  if (wouldPrompt(invocation)) await openStackIfAny(invocation);
  return runWithPack("preview", invocation, setup, AS_TYPED);
}

async function preview(invocation: Invocation): Promise<Ending> {
  const setup = await setupFor(invocation);
  const { config, cliMinor } = setup;
  if (activeOverride(config, process.env)) return previewInEmergency(invocation, setup);
  return runWithPack("preview", invocation, setup, await planPastProtect(invocation, cliMinor, config));
}

async function up(invocation: Invocation): Promise<Ending> {
  const setup = await setupFor(invocation);
  const { config, cliMinor } = setup;
  if (activeOverride(config, process.env))
    return runWithPack("up", invocation, setup, await planInEmergency(invocation, config));
  if (isConfirmedAlready(invocation))
    return runWithPack("up", invocation, setup, await planAhead(invocation, cliMinor, config));

  // At a prompt the program may still be edited, so a plan that was made before it would not do for the update.
  const shown = canAsk(invocation) ? await planPastProtect(invocation, cliMinor, config) : AS_TYPED;
  if (!shown.flags.includes(IGNORE_PROTECT)) return runWithPack("up", invocation, setup, AS_TYPED);

  // Pulumi's own preview would fail on `protect` before its prompt, and nothing may be lifted until the user agrees.
  const previewed = await runWithPack("preview", invocation, setup, shown, [...GOING_AHEAD, ...ONLY_FOR_THE_REAL_RUN]);
  if (previewed.code !== EXIT.clean) return previewed;
  if (!(await agrees("Do you want to perform this update?"))) throw new InputError("Nothing was done.");
  const planned = await planAhead(invocation, cliMinor, config);
  return runWithPack("up", invocation, setup, { ...planned, flags: [...planned.flags, "--yes"] });
}

export const OPERATIONS = { preview, up, destroy } satisfies Record<
  string,
  (invocation: Invocation) => Promise<Ending>
>;
