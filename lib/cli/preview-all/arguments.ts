// What `preview --all` makes of the arguments of `preview`.
import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Pack } from "../../pulumi/guarded/packs";
import { valuesOf, variableFor } from "../../pulumi/host/cli-flags";
import { UNREPORTED } from "../../pulumi/host/stand-down";
import { InputError } from "../../util/input-error";
import { quoted } from "../../wording/text";
import { leavingOut, valueOf, withoutPositionals, type Invocation } from "../invocation";

const DEFAULT_PARALLEL = 4;
const MAX_PARALLEL = 64;

/** Each would be saved in the config of every stack, name one file for all of them, or leave no plan to judge. */
const FOR_ONE_STACK = "config config-file save-plan import-file event-log expect-no-changes coherence-window client";

/** These mean something else here, or nothing. */
const NOT_FOR_PULUMI = ["stack", "parallel", "cwd", "json", "policy-pack", "policy-pack-config"];

export interface FleetArguments {
  readonly directories: readonly string[];
  readonly stackGlobs: readonly string[];
  readonly parallel: number;
  readonly args: readonly string[];
  readonly otherPacks: readonly Pack[];
}

export function fleetArgumentsOf(invocation: Invocation): FleetArguments {
  const { flags, positionals, directory, otherPacks } = invocation;
  const refused = FOR_ONE_STACK.split(" ").find((name) => valueOf(invocation, name) !== undefined);
  if (refused) throw new InputError(`--${refused} is for one stack, and does not go with --all.`);

  const parallel = Number(valuesOf("parallel", flags, {}).at(-1) ?? DEFAULT_PARALLEL);
  if (!Number.isInteger(parallel) || parallel < 1 || parallel > MAX_PARALLEL)
    throw new InputError(`With --all, --parallel is the number of stacks at a time, from 1 to ${MAX_PARALLEL}.`);

  // Pulumi runs in each project's directory, where a relative path would lead elsewhere.
  const fromHere = (path: string) => resolve(directory, path);
  return {
    directories: (positionals.length > 0 ? positionals : ["."]).map(fromHere).map(realDirectory),
    stackGlobs: valuesOf("stack", flags, process.env),
    parallel,
    args: leavingOut(withoutPositionals(invocation), NOT_FOR_PULUMI).args,
    otherPacks: otherPacks.map(({ path, config }) => ({ path: fromHere(path), config: config && fromHere(config) })),
  };
}

function realDirectory(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new InputError(`There is no directory ${quoted(path)}.`);
}

export function environmentForStacks(): NodeJS.ProcessEnv {
  const unwanted = NOT_FOR_PULUMI.filter((name) => name !== "parallel").map(variableFor);
  const kept = Object.entries(process.env).filter(([name]) => !unwanted.includes(name));
  return {
    ...Object.fromEntries(kept),
    PULUMI_SKIP_UPDATE_CHECK: "true",
    // There is one report for all the stacks, so neither a pack nor Pulumi Cloud makes one for each.
    GITHUB_STEP_SUMMARY: undefined,
    ...UNREPORTED,
  };
}
