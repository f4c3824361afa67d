// Reads every stack of a project, for a command that edits the one generated file which serves them all.
import type { State } from "../model/state";
import { exportOf, type AskPulumi } from "../pulumi/guarded/deployed-stack";
import { identityOf } from "../pulumi/host/identity";
import { stackConfigFiles, type Project } from "../pulumi/host/project";
import { stacksOfProject } from "../pulumi/state/backend";
import { inParallel } from "../util/in-parallel";
import { InputError } from "../util/input-error";
import { Progress } from "./progress";

const EXPORTS_AT_A_TIME = 8;

interface ProjectStack {
  /** Its own name, with no organization or project. */
  readonly stack: string;
  /** The name that `--stack` takes. */
  readonly name: string;
  readonly state: State;
}

/**
 * Gives each stack but `except` to `use`, in no fixed order, and keeps no state. Resolves to the stacks that could not
 * be read: their export failed, or they have a config file and are not in this backend.
 */
export async function readProjectStacks(
  { root }: Project,
  ask: AskPulumi,
  use: (stack: ProjectStack) => Promise<void> | void,
  except?: string,
): Promise<string[]> {
  const listed = (await stacksOfProject(ask)).map((name) => ({ name, stack: identityOf(name).stack }));
  const others = listed.filter(({ stack }) => stack !== except);
  const isAbsent = (name: string) => name !== except && !listed.some(({ stack }) => stack === name);
  const unread = new Set([...stackConfigFiles(root).keys()].filter(isAbsent));
  const progress = new Progress();
  let count = 0;
  await inParallel(others, EXPORTS_AT_A_TIME, async ({ name, stack }) => {
    progress.show(`Reading stack ${++count} of ${others.length}…`);
    try {
      await use({ stack, name, state: (await exportOf(ask, name)).state });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      unread.add(stack);
    }
  }).finally(() => {
    progress.clear();
  });
  return [...unread].sort();
}
