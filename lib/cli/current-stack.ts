import { InputError } from "../util/input-error";
import { isObject } from "../properties/value";
import { identifyStack, type AskPulumi } from "../pulumi/guarded/deployed-stack";
import { requireProject } from "../pulumi/host/project";
import { hostOf, type Host } from "../pulumi/host/host";
import { parsePrinted } from "../pulumi/json-file";
import { Exports } from "../pulumi/state/exports";
import { pulumiExecutable } from "./foreground";
import { askingIn, CommandFailed } from "./open-stack";

export interface CurrentStack {
  readonly host: Host;
  readonly exports: Exports;
  readonly stackConfig: Readonly<Record<string, unknown>>;
}

/** The named stack of the project in `cwd`, or its selected one. */
export async function currentStack(name: string | undefined, cwd = process.cwd()): Promise<CurrentStack> {
  const { env } = process;
  const project = requireProject(cwd).name;
  const ask = askingIn({ directory: cwd });
  const { identity } = await identifyStack(ask, name).catch(
    orInstead(() => {
      throw new InputError("Pulumi cannot find the stack. Log in, and name it with --stack.");
    }),
  );
  const host = hostOf({ ...identity, project }, { executable: pulumiExecutable(), cwd, args: [], env });
  return { host, exports: new Exports(host), stackConfig: await stackConfigOf(ask, name) };
}

/** Handles the failure of a Pulumi command, and lets through that Pulumi is missing or was interrupted. */
const orInstead =
  <T>(instead: () => T) =>
  (error: unknown): T => {
    if (error instanceof CommandFailed) return instead();
    throw error;
  };

/** Secrets come as a stand-in, which passes for a reason. */
async function stackConfigOf(ask: AskPulumi, name: string | undefined): Promise<Record<string, unknown>> {
  const args = ["config", "--json", "--non-interactive", ...(name === undefined ? [] : [`--stack=${name}`])];
  const output = await ask(args).catch(orInstead(() => ""));
  const config = parsePrinted(output.trim() || "{}", "The output of pulumi config");
  const entries = Object.entries(isObject(config) ? config : {});
  return Object.fromEntries(
    entries.map(([key, entry]) => [key, (isObject(entry) ? entry.value : undefined) ?? "[secret]"]),
  );
}
