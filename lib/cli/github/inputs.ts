import { resolve } from "node:path";
import { InputError } from "../../util/input-error";
import { listed, quoted } from "../../wording/text";

const PREFIX = "REPLACE_GUARD_INPUT_";

export interface Inputs {
  readonly command: "preview" | "up" | "destroy";
  /** With `all`, any number of globs. */
  readonly stack: string;
  readonly all: boolean;
  readonly workDir: string;
  readonly settings?: string;
  readonly args: readonly string[];
  readonly comments: boolean;
  readonly token: string;
}

/** Reads the inputs of action.yml, and removes them from `env`: the token is not for the Pulumi program. */
export function takeInputs(env: NodeJS.ProcessEnv): Inputs {
  const take = (name: string) => {
    const variable = PREFIX + name.toUpperCase().replaceAll("-", "_");
    const value = env[variable] ?? "";
    Reflect.deleteProperty(env, variable);
    return value.trim();
  };
  const oneOf = <Choice extends string>(name: string, choices: readonly Choice[]): Choice => {
    const value = take(name);
    const choice = choices.find((known) => known === value.toLowerCase());
    if (choice) return choice;
    throw new InputError(`The input ${name} is ${quoted(value)}. Give ${listed(choices, choices.length, "or")}.`);
  };

  const [stack, settings] = [take("stack"), take("settings")];
  const command = oneOf("command", ["preview", "up", "destroy"]);
  const all = oneOf("all", ["true", "false"]) === "true";
  if (all && command !== "preview")
    throw new InputError(`The input all goes only with the command preview, not ${command}.`);
  if (stack === "" && !all)
    throw new InputError("The input stack is missing. To preview every stack, set all to true.");
  return {
    command,
    stack,
    all,
    workDir: resolve(take("work-dir")),
    settings: settings === "" ? undefined : resolve(settings),
    args: wordsOf(take("args")),
    comments: oneOf("comment", ["true", "false"]) === "true",
    token: take("github-token"),
  };
}

const WORD = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;

/** Splits at spaces and line ends outside quotes. Nothing is expanded: a URN holds `$`, and a target may hold `*`. */
function wordsOf(text: string): string[] {
  if (text.replace(WORD, "").trim() !== "") throw new InputError("The input args has a quote that is not closed.");
  return (text.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}
