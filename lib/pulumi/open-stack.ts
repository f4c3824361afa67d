import { cached } from "../util/memo";
import { exitWith, findCliProcess } from "./host/cli-process";
import { surroundingsOf, type StackIdentity, type Surroundings } from "./host/host";
import { Exports } from "./state/exports";

interface OpenStack {
  readonly surroundings: Surroundings;
  readonly exports: Exports;
}

const opened = new Map<string, OpenStack>();

/** The stack of the CLI that this process runs under. */
export function openStack({ organization, project, stack }: StackIdentity): OpenStack {
  return cached(opened, [organization, project, stack].join("/"), () => {
    const cli = findCliProcess();
    if (cli?.pid) exitWith(cli.pid);
    const surroundings = surroundingsOf({ organization, project, stack }, cli);
    return { surroundings, exports: new Exports(surroundings) };
  });
}

export function standsDown({ commandLine }: Surroundings): boolean {
  return commandLine.command === "destroy" || commandLine.command === "refresh";
}

export function identityFromEnvironment(): StackIdentity {
  const { env } = process;
  return {
    organization: env.PULUMI_NODEJS_ORGANIZATION ?? "",
    project: env.PULUMI_NODEJS_PROJECT ?? "",
    stack: env.PULUMI_NODEJS_STACK ?? "",
  };
}

/** Lets the export run while the rest of the pack loads. `policy publish` and `policy analyze` name no stack. */
export function exportEarly(): void {
  const identity = identityFromEnvironment();
  if (identity.stack === "") return;
  const { surroundings, exports } = openStack(identity);
  if (!standsDown(surroundings)) void exports.state();
}
