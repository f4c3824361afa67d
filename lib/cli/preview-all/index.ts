// `replace-guard preview --all`: every stack of every project below a directory, and one report.
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { relative, sep } from "node:path";
import { configOf } from "../../../policies";
import { isBlocking } from "../../model/finding";
import type { StackResult } from "../../model/fleet";
import { isSelfManaged } from "../../pulumi/host/identity";
import { compareNames } from "../../util/collections";
import { inParallel } from "../../util/in-parallel";
import { InputError } from "../../util/input-error";
import { Interrupted } from "../../util/interrupted";
import { cached } from "../../util/memo";
import { collectGarbageSooner } from "../../util/memory";
import { listed, quoted, word } from "../../wording/text";
import { failureText } from "../failure";
import { findSettings } from "../find-settings";
import { pulumiExecutable } from "../foreground";
import { EXIT } from "../formats";
import type { Invocation } from "../invocation";
import { cliMinorIn } from "../open-stack";
import { askForPassphrase } from "../passphrase";
import { settingsFrom } from "../settings";
import { environmentForStacks, fleetArgumentsOf, type FleetArguments } from "./arguments";
import { FleetLog, quotePulumi } from "./log";
import { previewStack, type Settings, type Setup, type Verdict } from "./preview-stack";
import { projectsBelow, removeNewSalt, type FoundProject } from "./projects";
import { Runs } from "./runs";
import { StackFailure } from "./stack-failure";
import { isSelectedBy, listingOf, mayBeSelectedBy, nameOf, takingTurns, type Listing, type Target } from "./stacks";

export interface FleetEnding {
  readonly code: number;
  readonly stacks: readonly StackResult[];
}

/**
 * Prints only its progress: `fleetMarkdown` and the like make the report. It throws an InputError if there is nothing to
 * preview. What goes wrong with one stack is in that stack's result.
 */
export async function previewAll(invocation: Invocation): Promise<FleetEnding> {
  const given = fleetArgumentsOf(invocation);
  const projects = projectsBelow(given.directories);
  if (projects.length === 0)
    throw new InputError(`There is no Pulumi project in or below ${listed(given.directories.map(quoted), 5, "or")}.`);
  collectGarbageSooner();

  const runs = new Runs(pulumiExecutable());
  const cliMinor = await cliMinorIn(invocation);
  const listings = await runs.untilInterrupted(() => listAll(projects, given, runs));
  const targets = takingTurns(listings);
  const settings = settingsOfProjects(invocation, targets);
  await askForPassphrase(invocation, { usesPassphrase: targets.some(hasPassphrase) });

  const setup = { ...given, runs, cliMinor, env: environmentForStacks() };
  const stacks = listings.flatMap((listing) => notPreviewed(listing, given));
  const log = new FleetLog(targets.length);
  await runs.untilInterrupted(() =>
    inParallel(targets, given.parallel, async (target) => {
      stacks.push(await resultOf(target, settings(target.project), setup, log));
    }),
  );
  stacks.sort((a, b) => compareNames(a.directory, b.directory) || compareNames(a.name, b.name));
  return { stacks, code: exitCodeOf(stacks, runs.signal) };
}

async function listAll(projects: readonly FoundProject[], given: FleetArguments, runs: Runs): Promise<Listing[]> {
  const { stackGlobs, parallel } = given;
  const all: Listing[] = [];
  const wanted = projects.filter(
    (one) => stackGlobs.length === 0 || stackGlobs.some((glob) => mayBeSelectedBy(glob, one)),
  );
  await inParallel([...wanted.entries()], parallel, async ([position, project]) => {
    all[position] = await listingOf(project, projects, runs);
  });

  // A listing that failed may hold what the checks below would miss, and fails the command anyway.
  if (!all.some(({ failure }) => failure)) {
    const targets = all.flatMap((listing) => listing.targets);
    if (targets.length === 0 && wanted.length > 0)
      throw new InputError("The backend has no stack of these projects. pulumi whoami -v shows which it is.");
    const idle = stackGlobs.find((glob) => !targets.some((target) => isSelectedBy(glob, target)));
    if (idle !== undefined) throw new InputError(`No stack matches ${quoted(idle)}.`);
  }
  const isSelected = (target: Target) =>
    stackGlobs.length === 0 || stackGlobs.some((glob) => isSelectedBy(glob, target));
  return all.map((one) => ({ ...one, targets: one.targets.filter(isSelected), absent: one.absent.filter(isSelected) }));
}

function hasPassphrase({ project, identity }: Target): boolean {
  const file = project.configFiles.get(identity.stack);
  return file === undefined ? isSelfManaged(identity) : readFileSync(file).includes("encryptionsalt");
}

interface ProjectSettings {
  readonly path?: string;
  readonly read: Settings | InputError;
}

/** Reads each file once, and before any preview. A broken one that lies near some projects fails only those. */
function settingsOfProjects(invocation: Invocation, targets: readonly Target[]) {
  const byPath = new Map<string | undefined, ProjectSettings>();
  const settingsOf = ({ root }: FoundProject): ProjectSettings => {
    const file = findSettings(invocation.packArguments, root);
    return cached(byPath, file?.path, () => {
      const path = file && file.foundBy !== "out-of-reach" ? fromHere(file.path) : undefined;
      try {
        const content = settingsFrom(file);
        return { path, read: { content, config: configOf(content) } };
      } catch (error) {
        if (error instanceof InputError && file?.foundBy === "nearness") return { path, read: error };
        throw error;
      }
    });
  };
  for (const { project } of targets) settingsOf(project);
  return settingsOf;
}

const fromHere = (path: string) => relative(process.cwd(), path).replaceAll(sep, "/") || ".";

function notPreviewed({ project, targets, absent, failure }: Listing, { stackGlobs }: FleetArguments): StackResult[] {
  const whole = { name: project.name ?? fromHere(project.root), directory: fromHere(project.root), findings: [] };
  if (failure) {
    process.stderr.write(`${word(whole.name)}: failed\n`);
    quotePulumi(failure.pulumiSaid);
    return [{ ...whole, status: "failed", problem: `Its stacks could not be listed. ${failure.message}` }];
  }
  if (targets.length + absent.length + stackGlobs.length === 0)
    return [{ ...whole, status: "skipped", problem: "The backend has no stack of this project." }];
  const problem = "It has a config file, but the backend has no such stack.";
  return absent.map((target) => ({ ...whole, name: nameOf(target), status: "skipped", problem }));
}

async function resultOf(target: Target, { path, read }: ProjectSettings, setup: Setup, log: FleetLog) {
  const place = { name: nameOf(target), directory: fromHere(target.project.root), settings: path };
  let verdict: Verdict;
  try {
    setup.runs.throwIfInterrupted();
    log.started(place.name);
    verdict = read instanceof InputError ? { findings: [], failure: read } : await previewStack(target, read, setup);
  } catch (error) {
    if (error instanceof Interrupted)
      return { ...place, status: "failed", problem: "The command was interrupted.", findings: [] } as const;
    verdict = { findings: [], failure: error instanceof InputError ? error : new InputError(failureText(error)) };
  } finally {
    removeNewSalt(target.project, target.identity.stack);
  }
  const { findings, failure } = verdict;
  const status = failure ? "failed" : isBlocking(findings) ? "blocked" : "clean";
  const result: StackResult = { ...place, status, problem: failure?.message, findings };
  log.ended(result, failure instanceof StackFailure ? failure.pulumiSaid : undefined);
  return result;
}

/** A failure outweighs a block: once that is approved, the command would still not pass. */
function exitCodeOf(stacks: readonly StackResult[], signal: NodeJS.Signals | undefined): number {
  const has = (status: StackResult["status"]) => stacks.some((stack) => stack.status === status);
  if (signal) return 128 + constants.signals[signal];
  return has("failed") ? EXIT.badInput : has("blocked") ? EXIT.blocked : EXIT.clean;
}
