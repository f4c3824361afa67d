// Reads the arguments of a command that runs Pulumi. All but the settings go on as they were typed.
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Pack } from "../pulumi/guarded/packs";
import {
  asArgument,
  isSwitchedOn,
  isTrue,
  splitArguments,
  valuesOf,
  variableFor,
  type TypedFlag,
} from "../pulumi/host/cli-flags";
import { InputError } from "../util/input-error";
import { quoted } from "../wording/text";
import { findSettings, otherPacksIn, type PackArguments, type SettingsFile } from "./find-settings";

export interface Invocation {
  /** For Pulumi, without policy packs and their config. */
  readonly args: readonly string[];
  readonly flags: readonly TypedFlag[];
  readonly positionals: readonly string[];
  /** Where Pulumi will work, after any `--cwd`. Paths in its flags start here. */
  readonly directory: string;
  readonly packArguments: PackArguments;
  readonly settingsFile?: SettingsFile;
  readonly otherPacks: readonly Pack[];
}

/** A flag with its value, a run of short flags, or a positional. */
interface Argument {
  readonly words: readonly string[];
  readonly flags: readonly TypedFlag[];
}

function argumentsIn(args: readonly string[]): Argument[] {
  const found: Argument[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    // People type `--` before the flags for Pulumi, which would take all that follows for positionals.
    if (word === "--") continue;
    const takesNextWord = splitArguments([word, "next"]).positionals.length === 0;
    if (takesNextWord && rest.length === 0) throw new InputError(`The flag ${quoted(word)} needs a value.`);
    const words = [word, ...rest.splice(0, takesNextWord ? 1 : 0)];
    found.push({ words, flags: splitArguments(words).flags });
  }
  return found;
}

/** Pulumi has a `--config` of its own, and writes whatever that is given into the stack's config file. */
const isKeyAndValue = (value: string): boolean => value.includes("=") && !existsSync(value);

const namesPack = ({ name }: TypedFlag) => name === "policy-pack" || name === "policy-pack-config";
const namesSettings = ({ name, value = "" }: TypedFlag) => name === "config" && !isKeyAndValue(value);

/** What is left for Pulumi. A run of short flags, such as `-yc policy.json`, may lose only its last. */
function without(unwanted: (flag: TypedFlag) => boolean, { words, flags }: Argument): readonly string[] {
  return flags.some(unwanted) ? flags.filter((flag) => !unwanted(flag)).map(asArgument) : words;
}

export function readInvocation(typed: readonly string[]): Invocation {
  const all = argumentsIn(typed);
  const flags = all.flatMap((argument) => argument.flags);
  const directory = resolve(valuesOf("cwd", flags, process.env).at(-1) ?? ".");
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`There is no directory ${quoted(directory)}.`);

  const named = flags.filter(namesSettings).map(({ value = "" }) => resolve(directory, value));
  const packArguments = { named, flags, directory };

  const isOurs = (flag: TypedFlag) => namesPack(flag) || namesSettings(flag);
  return {
    args: all.flatMap((argument) => without(isOurs, argument)),
    flags: flags.filter((flag) => !isOurs(flag)),
    positionals: all.flatMap(({ words, flags }) => (flags.length === 0 ? words : [])),
    directory,
    packArguments,
    settingsFile: findSettings(packArguments),
    otherPacks: otherPacksIn(packArguments),
  };
}

/** The value that Pulumi will use, from the flag or from its `PULUMI_OPTION_*` variable. */
export const valueOf = ({ flags }: Invocation, name: string): string | undefined =>
  valuesOf(name, flags, process.env).at(-1);

export const isOn = (invocation: Invocation, name: string): boolean => isTrue(valueOf(invocation, name) ?? "");

/** Whether Pulumi would go ahead without asking. To it, skipping the preview is a yes too. */
export const isConfirmedAlready = (invocation: Invocation): boolean =>
  isOn(invocation, "yes") || isOn(invocation, "skip-preview") || isSwitchedOn(process.env.PULUMI_SKIP_CONFIRMATIONS);

/** The arguments and variables of a run that must not have these flags, however they were given. */
export function leavingOut({ args }: Invocation, names: readonly string[]): { args: string[]; env: NodeJS.ProcessEnv } {
  return {
    args: argumentsIn(args).flatMap((argument) => without(({ name }) => names.includes(name), argument)),
    env: Object.fromEntries(names.map((name) => [variableFor(name), undefined])),
  };
}

export function withoutPositionals(invocation: Invocation): Invocation {
  const args = argumentsIn(invocation.args).flatMap(({ words, flags }) => (flags.length > 0 ? words : []));
  return { ...invocation, args, positionals: [] };
}
