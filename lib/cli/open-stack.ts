// What a command learns from Pulumi before it starts an operation.
import { readDeployedStack, type AskPulumi, type DeployedStack } from "../pulumi/guarded/deployed-stack";
import { OPTION_PREFIX } from "../pulumi/host/cli-flags";
import { minorOf } from "../pulumi/host/cli-version";
import { InputError } from "../util/input-error";
import { runInForeground } from "./foreground";
import { valueOf, type Invocation } from "./invocation";
import { askForPassphrase } from "./passphrase";

/** Pulumi ran, and has said why it failed. */
export class CommandFailed extends InputError {}

/** Runs a command such as `stack export`, to which the options meant for the operation do not apply. */
export function askingIn({ directory }: Pick<Invocation, "directory">, { isQuiet = false } = {}): AskPulumi {
  const options = Object.keys(process.env).filter((name) => name.startsWith(OPTION_PREFIX));
  const env = { ...Object.fromEntries(options.map((name) => [name, undefined])), PULUMI_SKIP_UPDATE_CHECK: "true" };
  return async (args) => {
    const { ok, output } = await runInForeground(args, { cwd: directory, env, captures: true, isQuiet });
    if (ok) return output;
    const command = args.slice(0, 2).filter((word) => !word.startsWith("-"));
    throw new CommandFailed(`pulumi ${command.join(" ")} failed, for the reason above.`);
  };
}

export const cliMinorIn = async (invocation: Invocation): Promise<number> =>
  minorOf(await askingIn(invocation)(["version"]));

export async function openStack(invocation: Invocation, { isQuiet = false } = {}): Promise<DeployedStack> {
  const deployed = await readDeployedStack(askingIn(invocation, { isQuiet }), valueOf(invocation, "stack"));
  await askForPassphrase(invocation, deployed);
  return deployed;
}

/** A stack that cannot be read is left to Pulumi, which says why, or offers to choose or create one. */
export async function openStackIfAny(invocation: Invocation): Promise<DeployedStack | undefined> {
  try {
    return await openStack(invocation, { isQuiet: true });
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
