import type { PulumiCommand, Stack } from "@pulumi/pulumi/automation";
import type { AskPulumi } from "../pulumi/guarded/deployed-stack";
import { childEnvironment } from "../pulumi/host/environment";
import { handOver } from "../pulumi/host/handed-command";
import { InputError } from "../util/input-error";

/** Every command of a workspace goes through `run`, which the SDK's types leave out. */
interface Runner extends PulumiCommand {
  run(args: string[], cwd: string, env: NodeJS.ProcessEnv, ...rest: unknown[]): Promise<{ stdout: string }>;
}

function runnerOf(stack: Stack): Runner {
  const runner = (stack as Partial<Stack> | undefined)?.workspace?.pulumiCommand as Partial<Runner> | undefined;
  if (runner?.run) return runner as Runner;
  throw new InputError("This is no Stack of a LocalWorkspace. A remote stack cannot be guarded from here.");
}

/** The variables that the workspace's CLI runs with. */
export function environmentOf({ workspace: { pulumiHome, envVars } }: Stack): NodeJS.ProcessEnv {
  return { ...process.env, ...(pulumiHome && { PULUMI_HOME: pulumiHome }), ...envVars };
}

/** For what the workspace cannot do itself: its `exportStack` decrypts every secret. */
export function askingThrough(stack: Stack): AskPulumi {
  const runner = runnerOf(stack);
  const env = environmentOf(stack);
  // The SDK adds this process's own variables, unless they are named as undefined.
  const unset = Object.fromEntries(Object.keys(env).map((name) => [name, undefined]));
  const variables = { ...unset, ...childEnvironment(env) };
  return async (args) => (await runner.run([...args], stack.workspace.workDir, variables)).stdout;
}

const overriding = <T extends object>(original: T, key: keyof T, value: unknown) =>
  Object.create(original, { [key]: { value } }) as T;

/**
 * The same stack, whose CLI gets more variables, and more flags for a preview or a destroy. The caller's workspace may
 * serve other stacks, so it is not changed.
 */
export function withVariables(stack: Stack, added: NodeJS.ProcessEnv, flags: readonly string[] = []): Stack {
  const { workspace } = stack;
  const runner = runnerOf(stack);
  const run: Runner["run"] = (given, cwd, env, ...rest) => {
    const args = given[0] === "preview" || given[0] === "destroy" ? [...given, ...flags] : given;
    const command = handOver({ executable: runner.command, cwd, args });
    return runner.run(args, cwd, { ...env, ...added, ...command }, ...rest);
  };
  return overriding(stack, "workspace", overriding(workspace, "pulumiCommand", overriding(runner, "run", run)));
}
