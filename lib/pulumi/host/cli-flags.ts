import { readAsCsv } from "./csv";

/** `optional` and `boolean` flags take a value only after `=`. A `list` is repeatable, and `csv` also splits at commas. */
type FlagKind = "boolean" | "optional" | "string" | "list" | "csv";

interface FlagSpec {
  readonly kind: FlagKind;
  /** Whether a preview must be given it too, to come to the same plan. */
  readonly shapesPlan: boolean;
}

type FlagTable = ReadonlyMap<string, FlagSpec>;

const table = (shapesPlan: boolean, names: Partial<Record<FlagKind, string>>) =>
  Object.entries(names).flatMap(([kind, list]) =>
    list.split(/\s+/).map((name) => [name, { kind: kind as FlagKind, shapesPlan }] as const),
  );

/** The flags of `pulumi up`, `preview` and `destroy`, the hidden ones included. */
export const KNOWN_FLAGS: FlagTable = new Map([
  ...table(true, {
    boolean: `target-dependents exclude-dependents run-program ignore-protect skip-config-validation
      skip-plugin-pre-install disable-integrity-checking exclude-protected`,
    optional: "refresh",
    string: "client config-file exec-kind parallel",
    list: "target target-replace exclude replace override-env",
    csv: "policy-pack policy-pack-config",
  }),
  // `--config` is among these because the CLI has saved it to the stack's config file before any pack starts.
  ...table(false, {
    boolean: `config-path continue-on-error copilot debug diff emoji expect-no-changes fully-qualify-stack-names help json
      logflow logtostderr neo neo-task-on-failure non-interactive show-config show-full-output show-policy-exceptions
      show-policy-remediations show-reads show-replacement-steps show-sames show-secrets skip-preview strict
      suppress-outputs suppress-progress suppress-stream-logs urns yes preview-only remove`,
    optional: "attach-debugger suppress-permalink",
    string: `coherence-window color cwd event-log exec-agent import-file memprofilerate message
      otel-traces output plan profiling save-plan secrets-provider stack tracing tracing-header verbose`,
    list: "config",
  }),
]);

const SHORT_FLAGS: Readonly<Record<string, string>> = {
  C: "cwd",
  Q: "fully-qualify-stack-names",
  c: "config",
  d: "debug",
  e: "emoji",
  f: "skip-preview",
  h: "help",
  j: "json",
  m: "message",
  p: "parallel",
  r: "refresh",
  s: "stack",
  t: "target",
  v: "verbose",
  x: "exclude",
  y: "yes",
};

/** `watch` counts as `up`. */
export type Command = "preview" | "up" | "destroy" | "refresh" | "other";

/** The commands that can start a policy pack, under each of their names. */
const COMMANDS = new Map<string | undefined, Command>([
  ["preview", "preview"],
  ["pre", "preview"],
  ["up", "up"],
  ["update", "up"],
  ["destroy", "destroy"],
  ["down", "destroy"],
  ["dn", "destroy"],
  ["refresh", "refresh"],
  ["watch", "up"],
  ["do", "other"],
  ["neo", "other"],
  ["policy", "other"],
]);

export const commandOf = (word: string | undefined): Command | undefined => COMMANDS.get(word);

/** One flag as it was typed, under its long name. It has no value if it was typed bare, like `--refresh`. */
export interface TypedFlag {
  readonly name: string;
  readonly value?: string;
}

interface Arguments {
  readonly flags: readonly TypedFlag[];
  readonly positionals: readonly string[];
}

/** Splits arguments as pflag's `parseArgs` does, which is what the CLI uses. */
export function splitArguments(args: readonly string[]): Arguments {
  const flags: TypedFlag[] = [];
  const positionals: string[] = [];
  const rest = [...args];

  const takesNextWord = (name: string): boolean => {
    const kind = KNOWN_FLAGS.get(name)?.kind;
    if (kind) return kind !== "boolean" && kind !== "optional";
    // A flag of a newer CLI. The next word is its value, unless it is plainly a flag or is needed as the command.
    return !looksLikeFlag(rest[0] ?? "--") && (positionals.length > 0 || rest.slice(1).some(commandOf));
  };
  const readFlag = (name: string) => flags.push({ name, value: takesNextWord(name) ? rest.shift() : undefined });

  const readShortFlags = (letters: string): void => {
    const name = SHORT_FLAGS[letters.charAt(0)] ?? letters.charAt(0);
    const after = letters.slice(1);
    const kind = KNOWN_FLAGS.get(name)?.kind;
    if (after === "") readFlag(name);
    else if (/^=./s.test(after)) flags.push({ name, value: after.slice(1) });
    else if (kind === "boolean" || kind === "optional" || (!kind && looksLikeFlag(`-${after}`))) {
      flags.push({ name });
      readShortFlags(after);
    } else flags.push({ name, value: after });
  };

  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [, name, value] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (arg === "--") positionals.push(...rest.splice(0));
    else if (name && value === undefined) readFlag(name);
    else if (name) flags.push({ name, value });
    else if (/^-./s.test(arg)) readShortFlags(arg.slice(1));
    else positionals.push(arg);
  }
  return { flags, positionals };
}

/** True of `--target=x`, `-yf`, `-sprod` and `-turn:...`, but not of text such as `-t notes` or `-test`. */
function looksLikeFlag(word: string): boolean {
  return /^(--[\w-]*(=|$)|-[Qdefhjry]*([a-zA-Z](=|$)|[tx](urn:|\*)|[Ccmpsv]))/.test(word);
}

export const OPTION_PREFIX = "PULUMI_OPTION_";

export const hasOptionVariables = (env: NodeJS.ProcessEnv): boolean =>
  Object.keys(env).some((name) => name.startsWith(OPTION_PREFIX));

export const withoutOptionVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith(OPTION_PREFIX)));

export const variableFor = (flag: string): string => OPTION_PREFIX + flag.toUpperCase().replaceAll("-", "_");

/** Every value of a flag: those in its variable, as `declareFlagsAsEnvironmentVariables` reads it, then those typed. */
export function valuesOf(name: string, typed: readonly TypedFlag[], env: NodeJS.ProcessEnv): string[] {
  const kind = KNOWN_FLAGS.get(name)?.kind;
  const values = [
    ...valuesInVariable(env[variableFor(name)], kind),
    ...typed.filter((flag) => flag.name === name).map(({ value }) => value ?? "true"),
  ];
  return kind === "csv" ? values.flatMap(readAsCsv) : values;
}

function valuesInVariable(text: string | undefined, kind: FlagKind | undefined): string[] {
  if (!text) return [];
  if (kind === "boolean") return isSwitchedOn(text) ? ["true"] : [];
  return kind === "list" || kind === "csv" ? readAsCsv(text) : [text];
}

/** Go's `strconv.ParseBool`. The CLI refuses any other spelling. */
export const isTrue = (value: string): boolean => /^(1|t|T|true|True|TRUE)$/.test(value);

/** How Pulumi reads a variable that is a switch. */
export const isSwitchedOn = (variable = ""): boolean => /^(1|true)$/i.test(variable);

/** A flag as one word of a command line. */
export function asArgument({ name, value }: TypedFlag): string {
  const flag = name.length === 1 ? `-${name}` : `--${name}`;
  return value === undefined ? flag : `${flag}=${value}`;
}
