import { cached } from "../util/memo";
import { exitWith, findCliProcess } from "./host/cli-process";
import { hostOf, type Host } from "./host/host";
import { fullNameOf, type StackIdentity } from "./host/identity";
import { standsDown } from "./host/stand-down";
import { Exports } from "./state/exports";

interface OpenStack {
  readonly host: Host;
  readonly exports: Exports;
}

const opened = new Map<string, OpenStack>();

/** The stack of the CLI that this process runs under. */
export function openStack(identity: StackIdentity): OpenStack {
  return cached(opened, fullNameOf(identity), () => {
    const cli = findCliProcess();
    if (cli?.pid) exitWith(cli.pid);
    const host = hostOf(identity, cli);
    return { host, exports: new Exports(host) };
  });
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
  const { host, exports } = openStack(identity);
  if (!standsDown(host)) void exports.state();
}
