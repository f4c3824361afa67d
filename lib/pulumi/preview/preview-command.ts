// The command that comes to the same plan as the run that is under way, and changes nothing.
import { resolve } from "node:path";
import type { PreviewFailure } from "../../model/oracle";
import type { State } from "../../model/state";
import { IGNORE_PROTECT } from "../guarded/lift-protect";
import { runInBackground, type Launch } from "../host/background";
import { withoutPackVariables } from "../host/environment";
import { asArgument, KNOWN_FLAGS, valuesOf, variableFor, type TypedFlag } from "../host/cli-flags";
import { IGNORE_PROTECT_SINCE } from "../host/cli-version";
import { asCsvField } from "../host/csv";
import { handOver } from "../host/handed-command";
import type { Host } from "../host/host";
import { ownPreviewVariables } from "../host/stand-down";
import { isThisPack } from "../installation";

const OWN_FLAGS = [
  "--json",
  "--show-sames",
  "--show-replacement-steps",
  "--non-interactive",
  "--message=replace-guard asks for the plan",
];

const PACK_FLAGS = ["policy-pack", "policy-pack-config"];

export interface PreviewCommand extends Launch {
  readonly args: readonly string[];
}

export async function previewCommand(host: Host, state: State): Promise<PreviewCommand | PreviewFailure> {
  const { executable, launch, cliEnvironment } = host;
  const { command, typed } = host.commandLine;
  if (command === "other") return "other-command";
  if (!typed || typeof launch === "string") return "hidden-flags";
  const given = (flag: string) => valuesOf(flag, typed, cliEnvironment);
  // Outside the window a stack reference reads other outputs. Inside it, other stacks could read those of our preview.
  if (given("coherence-window").at(-1)) return "coherence-window";

  const isDestroy = command === "destroy";
  const name = isDestroy ? "destroy" : "preview";
  // The CLI refuses this flag beside --ignore-protect.
  const excludesProtected = isDestroy && given("exclude-protected").length > 0;
  const args = [
    name,
    isDestroy ? "--preview-only" : "--show-reads",
    `--stack=${host.stackName}`,
    ...OWN_FLAGS,
    ...(await planFlags(name, typed, executable, launch)),
    ...(isDestroy ? [] : otherPacks(typed, cliEnvironment, launch.cwd)),
    ...(excludesProtected ? [] : flagsPastProtect(state, host.cliMinor)),
  ];
  const { cwd } = launch;
  return { args, cwd, env: { ...previewEnvironment(host), ...handOver({ executable, cwd, args }) } };
}

/** The delete of a protected resource would end the plan, and hide whatever comes after it. */
export function flagsPastProtect({ resources, leftOver }: State, cliMinor: () => number): string[] {
  const isProtected = [...resources, ...leftOver].some(({ protect }) => protect);
  return isProtected && cliMinor() >= IGNORE_PROTECT_SINCE ? [IGNORE_PROTECT] : [];
}

/**
 * Values go on untouched, so that the engine decides what they mean. A flag that we do not know may shape the plan, so
 * it goes on too, unless the CLI's help shows that `command` does not take it.
 */
async function planFlags(
  command: string,
  typed: readonly TypedFlag[],
  executable: string,
  launch: Launch,
): Promise<string[]> {
  const hasUnknown = typed.some(({ name }) => !KNOWN_FLAGS.has(name));
  const help = hasUnknown ? await runInBackground(executable, [command, "--help"], launch) : undefined;
  const listed = typeof help === "object" && help.code === 0 ? help.output.split(/[\s,]+/) : undefined;
  const isPassedOn = (name: string) =>
    KNOWN_FLAGS.get(name)?.shapesPlan ?? listed?.includes(asArgument({ name })) ?? true;
  return typed.filter(({ name }) => isPassedOn(name) && !PACK_FLAGS.includes(name)).map(asArgument);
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

function previewEnvironment({ cliEnvironment, identity }: Host): NodeJS.ProcessEnv {
  const unwanted = new Set([
    ...[...KNOWN_FLAGS].flatMap(([name, { shapesPlan }]) => (shapesPlan ? [] : [variableFor(name)])),
    ...PACK_FLAGS.map(variableFor),
    // It stands for --yes, which the CLI refuses beside --preview-only.
    "PULUMI_SKIP_CONFIRMATIONS",
  ]);
  const kept = Object.entries(withoutPackVariables(cliEnvironment)).filter(([name]) => !unwanted.has(name));
  return { ...Object.fromEntries(kept), ...ownPreviewVariables(identity) };
}
