// `replace-guard preview`, `up` and `destroy`.
import { isBlocking, type Finding } from "../model/finding";
import { packFlags, withOwnPack } from "../pulumi/guarded/packs";
import { capture, childEnvironment } from "../pulumi/host/child";
import { handOver } from "../pulumi/host/handed-command";
import { MAX_STATE_MB } from "../model/oracle";
import { parseJson } from "../pulumi/json-file";
import { readDeployment } from "../pulumi/state/deployment";
import { asText } from "../wording/report";
import { configFrom, settingsFrom } from "./config-file";
import { runInForeground } from "./foreground";
import { EXIT } from "./formats";
import { isOn, valueOf, type Invocation } from "./invocation";
import { askForPassphrase, wouldPrompt } from "./passphrase";
import { askingIn, openStack, reviewPlan } from "./plan";
import { pulumiExecutable } from "./pulumi";

export interface Ending {
  readonly code: number;
  readonly findings: readonly Finding[];
}

/** Pulumi's `exceptions` can excuse a mandatory finding, so its success has the last word. */
const endingOf = (ok: boolean, findings: readonly Finding[]): Ending => ({
  code: ok ? EXIT.clean : isBlocking(findings) ? EXIT.blocked : EXIT.badInput,
  findings,
});

/** A stack that cannot be read is left to Pulumi, which may offer to choose or create one. */
async function askForPassphraseIfAny(invocation: Invocation): Promise<void> {
  if (!wouldPrompt(invocation)) return;
  const stack = valueOf(invocation, "stack");
  const args = ["stack", "export", "--non-interactive", ...(stack === undefined ? [] : [`--stack=${stack}`])];
  const launch = { cwd: invocation.directory, env: childEnvironment() };
  const exported = await capture("pulumi", args, launch, MAX_STATE_MB * 2 ** 20);
  if ("failure" in exported) return;
  const document = parseJson(Buffer.from(exported.output), "The output of pulumi stack export");
  await askForPassphrase(invocation, readDeployment(document));
}

/** The Pulumi command with this pack, which asks the engine for its plan. Pulumi prints the findings. */
async function runWithPack(command: "preview" | "up", invocation: Invocation): Promise<Ending> {
  const settings = settingsFrom(invocation.settingsFile);
  const cliVersion = (await askingIn(invocation)(["version"])).toString();
  await askForPassphraseIfAny(invocation);
  return withOwnPack({ settings, cliVersion }, async ({ pack, env, findingsSoFar }) => {
    const args = [command, ...invocation.args, ...packFlags([...invocation.otherPacks, pack])];
    const handed = handOver({ executable: pulumiExecutable(), cwd: process.cwd(), args });
    const { ok } = await runInForeground(args, { env: { ...env, ...handed } });
    return endingOf(ok, findingsSoFar());
  });
}

/** No policy pack runs in a destroy, so its preview is judged here. */
async function destroy(invocation: Invocation): Promise<Ending> {
  const config = configFrom(invocation.settingsFile);
  const deployed = await openStack(invocation);
  const override = process.env.REPLACE_GUARD_OVERRIDE;
  const { findings } = await reviewPlan("destroy", invocation, deployed, { config, override });

  const printsJson = isOn(invocation, "json") || valueOf(invocation, "output") === "json";
  await new Promise((written) => (printsJson ? process.stderr : process.stdout).write(asText(findings), written));
  if (isBlocking(findings)) return endingOf(false, findings);
  // The stack is named, in case another is selected in the meantime.
  const { ok } = await runInForeground(["destroy", ...invocation.args, `--stack=${deployed.name}`]);
  return endingOf(ok, findings);
}

export const OPERATIONS = {
  preview: (invocation: Invocation) => runWithPack("preview", invocation),
  up: (invocation: Invocation) => runWithPack("up", invocation),
  destroy,
} satisfies Record<string, (invocation: Invocation) => Promise<Ending>>;
