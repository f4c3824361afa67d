import { InputError } from "../util/input-error";
import { isObject } from "../properties/value";
import { findProject } from "../pulumi/host/project";
import { hostOf, type Host, type StackIdentity } from "../pulumi/host/host";
import { parseJson } from "../pulumi/json-file";
import { Exports } from "../pulumi/state/exports";
import { pulumiExecutable, runPulumi } from "./pulumi";

export interface CurrentStack {
  readonly host: Host;
  readonly exports: Exports;
  readonly stackConfig: Readonly<Record<string, unknown>>;
}

/** The named stack of the project in the working directory, or its selected one. */
export function currentStack(name: string | undefined): CurrentStack {
  const stackFlag = name === undefined ? [] : [`--stack=${name}`];
  const host = hostOf(identityOf(stackFlag), {
    executable: pulumiExecutable(),
    cwd: process.cwd(),
    args: [],
    env: process.env,
  });
  return { host, exports: new Exports(host), stackConfig: stackConfigOf(stackFlag) };
}

function identityOf(stackFlag: readonly string[]): StackIdentity {
  const project = findProject(process.cwd())?.name;
  if (project === undefined)
    throw new InputError("There is no readable Pulumi.yaml here or above. Run this in a project.");
  const { ok, output } = runPulumi([
    "stack",
    "--show-name",
    "--fully-qualify-stack-names",
    "--non-interactive",
    ...stackFlag,
  ]);
  if (!ok) throw new InputError("Pulumi cannot find the stack. Log in, and name it with --stack.");
  const parts = output.toString().trim().split("/");
  return { project, stack: parts.at(-1) ?? "", organization: parts.length > 1 ? (parts[0] ?? "") : "" };
}

/** Secrets come as a stand-in, which passes for a reason. */
function stackConfigOf(stackFlag: readonly string[]): Record<string, unknown> {
  const { ok, output } = runPulumi(["config", "--json", "--non-interactive", ...stackFlag]);
  const config = ok ? parseJson(output, "The output of pulumi config", {}) : {};
  const entries = Object.entries(isObject(config) ? config : {});
  return Object.fromEntries(
    entries.map(([key, entry]) => [key, (isObject(entry) ? entry.value : undefined) ?? "[secret]"]),
  );
}
