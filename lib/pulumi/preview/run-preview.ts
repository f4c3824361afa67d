import { realpathSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { MAX_STATE_MB, type Answer, type PreviewFailure } from "../../model/oracle";
import type { State } from "../../model/state";
import { capture, deadlineMs, runToEnd, withoutPackVariables, type Ended, type Launch } from "../host/child";
import { KNOWN_FLAGS, valuesOf, variableFor, type TypedFlag } from "../host/cli-flags";
import { asCsvField } from "../host/csv";
import { handOver } from "../host/handed-command";
import type { Host } from "../host/host";
import { standDownVariable } from "../host/stand-down";
import { documentFromStream, hasCrashed, needsEventStream, STREAMING_VARIABLE } from "./event-stream";

const OWN_FLAGS = [
  "--json",
  "--show-sames",
  "--show-replacement-steps",
  "--show-reads",
  "--non-interactive",
  "--message=replace-guard asks for the plan",
];

const PACK_FLAGS = ["policy-pack", "policy-pack-config"];

/** A preview runs the whole program, so it gets this many times the time of any other question. */
const PREVIEW_PATIENCE = 10;

/** The first release that has `--ignore-protect`. */
const IGNORE_PROTECT_SINCE = 256;

export interface Previewed {
  /** What `--json` printed. A preview that fails may still print the steps that it reached. */
  readonly document: unknown;
  /** Why it failed, where more is known than that it did. */
  readonly failure?: PreviewFailure;
}

/**
 * Runs `pulumi preview --json` for this run's stack, with this run's flags.
 * `reason` ends the sentence that tells the user why the run waits.
 */
export async function runPreview(host: Host, reason: string, state: State): Promise<Answer<Previewed>> {
  const answer = await previewDocument(host, reason, state).catch((): PreviewFailure => "failed");
  return typeof answer === "string" ? { gap: { kind: "engine", why: answer } } : { value: answer };
}

async function previewDocument(host: Host, reason: string, state: State): Promise<Previewed | PreviewFailure> {
  const { executable, launch, commandLine } = host;
  if (commandLine.command === "other") return "other-command";
  if (!commandLine.typed || typeof launch === "string") return "hidden-flags";

  const args = [
    "preview",
    `--stack=${host.stackName}`,
    ...OWN_FLAGS,
    ...(await planFlags(commandLine.typed, executable, launch)),
    ...otherPacks(commandLine.typed, host.cliEnvironment, launch.cwd),
    ...(canPlanPastProtect(host, state) ? ["--ignore-protect"] : []),
  ];
  const env = { ...previewEnvironment(host), ...handOver({ executable, cwd: launch.cwd, args }) };

  process.stdout.write(`replace-guard is running a preview of its own, because ${reason}.\n`);
  const limits = { maxBytes: MAX_STATE_MB * 2 ** 20, timeoutMs: previewDeadlineMs() };
  const run = (more = {}) => runToEnd(executable, args, { cwd: launch.cwd, env: { ...env, ...more } }, limits);
  const whole = needsEventStream(state) ? undefined : await run();
  if (whole && (typeof whole === "string" || !hasCrashed(whole))) return documentIn(whole, JSON.parse);
  return documentIn(await run({ [STREAMING_VARIABLE]: "true" }), documentFromStream);
}

/** The delete of a protected resource would end the plan, and hide whatever comes after it. */
function canPlanPastProtect({ cliMinor }: Host, { resources, leftOver }: State): boolean {
  return [...resources, ...leftOver].some(({ protect }) => protect) && cliMinor() >= IGNORE_PROTECT_SINCE;
}

function documentIn(ended: Ended | PreviewFailure, read: (output: string) => unknown): Previewed | PreviewFailure {
  if (typeof ended === "string") return ended;
  const failure = ended.code === 0 ? undefined : causeIn(ended.errorOutput);
  try {
    return { document: read(ended.output), failure };
  } catch {
    return failure ?? "failed";
  }
}

function causeIn(errorOutput: string): PreviewFailure | undefined {
  // A passphrase that was typed at the prompt is known to the outer CLI alone.
  if (errorOutput.includes("PULUMI_CONFIG_PASSPHRASE")) return "passphrase";
  return errorOutput.includes("[409] Conflict") ? "stack-busy" : undefined;
}

function previewDeadlineMs(): number {
  return deadlineMs("REPLACE_GUARD_PREVIEW_TIMEOUT", deadlineMs() * PREVIEW_PATIENCE);
}

const MAX_HELP_BYTES = 2 ** 20;

/**
 * Values go on untouched, so that the engine decides what they mean. A flag that we do not know may shape the plan, so
 * it goes on too, unless the CLI's help shows that `preview` does not take it.
 */
async function planFlags(typed: readonly TypedFlag[], executable: string, launch: Launch): Promise<string[]> {
  const hasUnknown = typed.some(({ name }) => !KNOWN_FLAGS.has(name));
  const help = hasUnknown ? await capture(executable, ["preview", "--help"], launch, MAX_HELP_BYTES) : undefined;
  const listed = help && "output" in help ? help.output.split(/[\s,]+/) : undefined;
  const spelled = (name: string) => (name.length === 1 ? `-${name}` : `--${name}`);
  const isPassedOn = (name: string) => KNOWN_FLAGS.get(name)?.shapesPlan ?? listed?.includes(spelled(name)) ?? true;
  return typed
    .filter(({ name }) => isPassedOn(name) && !PACK_FLAGS.includes(name))
    .map(({ name, value }) => (value === undefined ? spelled(name) : `${spelled(name)}=${value}`));
}

/** Another pack's remediations change inputs, and so the plan. This one would only start and stand down. */
function otherPacks(typed: readonly TypedFlag[], env: NodeJS.ProcessEnv, cwd: string): string[] {
  const configs = valuesOf("policy-pack-config", typed, env);
  return valuesOf("policy-pack", typed, env).flatMap((path, index) => {
    if (isThisPack(resolve(cwd, path))) return [];
    const config = configs[index];
    const pack = `--policy-pack=${asCsvField(path)}`;
    return config === undefined ? [pack] : [pack, `--policy-pack-config=${asCsvField(config)}`];
  });
}

/** The one-file pack, or the directory that this code was built in. A company's pack holds it in node_modules. */
function isThisPack(path: string): boolean {
  const real = realpathSync(path);
  return __filename === real || __filename.startsWith(join(real, "dist", "lib", "pulumi", sep));
}

function previewEnvironment({ cliEnvironment, identity }: Host): NodeJS.ProcessEnv {
  const unwanted = new Set([
    ...[...KNOWN_FLAGS].flatMap(([name, { shapesPlan }]) => (shapesPlan ? [] : [variableFor(name)])),
    ...PACK_FLAGS.map(variableFor),
    STREAMING_VARIABLE,
  ]);
  const kept = Object.entries(withoutPackVariables(cliEnvironment)).filter(([name]) => !unwanted.has(name));
  return { ...Object.fromEntries(kept), ...standDownVariable(identity) };
}
