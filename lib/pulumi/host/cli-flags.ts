import { readAsCsv } from "./csv";

/** `optional` and `boolean` flags take a value only after `=`. A `list` is repeatable, and `csv` also splits at commas. */
export type FlagKind = "boolean" | "optional" | "string" | "list" | "csv";

export interface FlagSpec {
  readonly kind: FlagKind;
  /** Whether `pulumi preview` must be given it too, to come to the same plan. */
  readonly shapesPlan: boolean;
}

export type FlagTable = ReadonlyMap<string, FlagSpec>;

const table = (shapesPlan: boolean, names: Partial<Record<FlagKind, string>>) =>
  Object.entries(names).flatMap(([kind, list]) =>
    list.split(/\s+/).map((name) => [name, { kind: kind as FlagKind, shapesPlan }] as const),
  );

/** The flags of `pulumi up` and `pulumi preview`, the hidden ones included. */
export const KNOWN_FLAGS: FlagTable = new Map([
  ...table(true, {
    boolean: `target-dependents exclude-dependents run-program ignore-protect skip-config-validation
      skip-plugin-pre-install disable-integrity-checking`,
    optional: "refresh",
    string: "config-file parallel",
    list: "target target-replace exclude replace override-env",
    csv: "policy-pack policy-pack-config",
  }),
  // `--config` is among these because the CLI has saved it to the stack's config file before any pack starts.
  ...table(false, {
    boolean: `config-path continue-on-error copilot debug diff emoji expect-no-changes fully-qualify-stack-names help json
      logflow logtostderr neo neo-task-on-failure non-interactive show-config show-full-output show-policy-exceptions
      show-policy-remediations show-reads show-replacement-steps show-sames show-secrets skip-preview strict
      suppress-outputs suppress-progress urns yes`,
    optional: "attach-debugger suppress-permalink",
    string: `client coherence-window color cwd event-log exec-agent exec-kind import-file memprofilerate message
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

/** One flag as it was typed, under its long name. It has no value if it was typed bare, like `--refresh`. */
export interface TypedFlag {
  readonly name: string;
  readonly value?: string;
}

export interface Arguments {
  readonly flags: readonly TypedFlag[];
  readonly positionals: readonly string[];
}

/** Splits arguments as pflag's `parseArgs` does, which is what the CLI uses. */
export function splitArguments(args: readonly string[], known: FlagTable = KNOWN_FLAGS): Arguments {
  const flags: TypedFlag[] = [];
  const positionals: string[] = [];
  const rest = [...args];
  const needsValue = (name: string) => ["string", "list", "csv"].includes(known.get(name)?.kind ?? "");

  const readShortFlags = (letters: string): void => {
    const name = SHORT_FLAGS[letters.charAt(0)] ?? letters.charAt(0);
    const after = letters.slice(1);
    if (/^=./s.test(after)) flags.push({ name, value: after.slice(1) });
    else if (needsValue(name)) flags.push({ name, value: after || rest.shift() });
    else {
      flags.push({ name });
      // What follows an unknown letter may be its value.
      if (after && known.has(name)) readShortFlags(after);
    }
  };

  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [, name, value] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (arg === "--") positionals.push(...rest.splice(0));
    else if (name) flags.push({ name, value: value ?? (needsValue(name) ? rest.shift() : undefined) });
    else if (/^-./s.test(arg)) readShortFlags(arg.slice(1));
    else positionals.push(arg);
  }
  return { flags, positionals };
}

export const OPTION_PREFIX = "PULUMI_OPTION_";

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
  if (kind === "boolean") return /^(true|1)$/i.test(text) ? ["true"] : [];
  return kind === "list" || kind === "csv" ? readAsCsv(text) : [text];
}

/** Go's `strconv.ParseBool`. The CLI refuses any other spelling. */
export const isTrue = (value: string): boolean => /^(1|t|T|true|True|TRUE)$/.test(value);
