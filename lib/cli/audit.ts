import { dayOf } from "../util/days";
import { inParallel } from "../util/in-parallel";
import { InputError } from "../util/input-error";
import { matchesGlob } from "../guard/selector";
import type { State } from "../model/state";
import { parseUrn } from "../model/urn";
import { FleetAudit } from "../review/audit";
import { readJsonFile } from "../pulumi/json-file";
import { stateOf, listStacks, tagsOfStack } from "../pulumi/state/backend";
import { readDeployment } from "../pulumi/state/deployment";
import type { Config } from "../settings/config";
import { AUDIT_FORMATS } from "../wording/audit";
import { gapWording, problemOf } from "../wording/gaps";
import { command, counted, quoted } from "../wording/text";
import { readStandardInput } from "./check";
import { EXIT, type Outcome } from "./formats";
import type { SettingsOptions } from "./options";
import { Progress } from "./progress";
import { validConfigFrom } from "./settings";

export interface AuditOptions extends SettingsOptions {
  readonly stack?: readonly string[];
  readonly all?: boolean;
  readonly parallel: number;
  readonly format: keyof typeof AUDIT_FORMATS;
}

const NOT_FOUND = "Pulumi finds no such stack. Outside its project, name it as ORGANIZATION/PROJECT/STACK.";

/** The names given, and those of the backend's stacks that `--all` or a glob takes in. */
async function stacksToExport({ stack = [], all = false }: AuditOptions): Promise<string[]> {
  const globs = stack.filter((name) => name.includes("*"));
  const listed = all || globs.length > 0 ? await listStacks() : [];
  if (all && listed.length === 0)
    throw new InputError("The backend has no stacks. pulumi whoami -v shows which it is.");
  const matching = (glob: string) => {
    const found = listed.filter((name) => matchesGlob(glob, name));
    if (found.length > 0) return found;
    throw new InputError(`No stack matches ${quoted(glob)}. A glob must match all of ORGANIZATION/PROJECT/STACK.`);
  };
  return [...new Set(all ? listed : stack.flatMap((name) => (globs.includes(name) ? matching(name) : name)))];
}

async function stateIn(file: string): Promise<State> {
  const document = file === "-" ? await readStandardInput() : readJsonFile(file);
  try {
    return readDeployment(document).state;
  } catch {
    // Any other error's text may quote a value.
    throw new InputError(`${file === "-" ? "The input" : quoted(file)} is not the output of pulumi stack export.`);
  }
}

/** Gives the errors of the files that hold no export. */
async function addFiles(fleet: FleetAudit, files: readonly string[]): Promise<string[]> {
  const errors = [];
  for (const file of files) {
    try {
      const state = await stateIn(file);
      const urn = state.resources[0] && parseUrn(state.resources[0].urn);
      fleet.add({ name: urn ? `${urn.project}/${urn.stack}` : file, file }, state);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      fleet.addUnread({ name: file, file, error: error.message });
      errors.push(error.message);
    }
  }
  return errors;
}

async function addStack(fleet: FleetAudit, name: string, config: Config): Promise<void> {
  const state = await stateOf(name);
  if (typeof state !== "string") fleet.add({ name }, state, await tagsOfStack(name, config));
  else if (state === "not-found") fleet.addUnread({ name, error: NOT_FOUND });
  else if (state === "failed")
    fleet.addUnread({ name, error: `Its export failed. To see why, run ${command("stack export", name)}` });
  else {
    const [cause, remedy] = gapWording({ kind: "state", why: state }, name);
    fleet.addUnread({ name, error: problemOf(cause, remedy) });
  }
}

export async function audit(givenFiles: readonly string[], options: AuditOptions): Promise<Outcome> {
  const files = [...new Set(givenFiles)];
  if (files.length === 0 && !options.stack && !options.all)
    throw new InputError("Name what to audit: files from pulumi stack export, --stack NAME or --all.");
  const config = validConfigFrom(options.settingsFile);
  const fleet = new FleetAudit(config, dayOf(Date.now()));
  const fileErrors = await addFiles(fleet, files);
  if (fileErrors.length === files.length && !options.stack && !options.all) throw new InputError(fileErrors.join("\n"));

  const progress = new Progress();
  try {
    progress.show("Finding the stacks…");
    const names = await stacksToExport(options);
    let done = 0;
    progress.show(`Reading ${counted(names.length, "stack")}…`);
    await inParallel(names, options.parallel, async (name) => {
      await addStack(fleet, name, config);
      progress.show(`Read ${++done} of ${names.length} stacks…`);
    });
  } finally {
    progress.clear();
  }

  const result = fleet.result();
  for (const error of fileErrors) process.stderr.write(`error: ${error}\n`);
  const code = fileErrors.length > 0 ? EXIT.badInput : result.totals.unread > 0 ? EXIT.blocked : EXIT.clean;
  return { output: AUDIT_FORMATS[options.format](result), code };
}
