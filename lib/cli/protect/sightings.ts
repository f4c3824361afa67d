// What the stacks of a project hold, as far as the list of protections needs it.
import { readdirSync } from "node:fs";
import { guardOver } from "../../guard/guard";
import { stackPatterns, type Sighting } from "../../guard/protections";
import type { Tags } from "../../guard/selector";
import { Program } from "../../model/program";
import { isCloudResource, type Goal } from "../../model/resource";
import type { State } from "../../model/state";
import { parseUrn } from "../../model/urn";
import { exportOf, readStackTags, type AskPulumi } from "../../pulumi/guarded/deployed-stack";
import type { Project } from "../../pulumi/host/project";
import { parsePrinted } from "../../pulumi/json-file";
import type { Config } from "../../settings/config";
import { InputError } from "../../util/input-error";
import { Progress } from "../progress";

const EXPORTS_AT_A_TIME = 8;

/** `goals` are what the program declares. Without them, state stands for it. */
export function sightingsIn(state: State, goals: readonly Goal[], config: Config, stackTags?: Tags): Sighting[] {
  const program = new Program(state);
  for (const goal of goals) program.add(goal);
  const guard = guardOver(program, config.guardSettings, stackTags);
  const undeclared = state.resources.filter((old) => !old.external && !program.successorOf(old));
  // No transformation reaches into a Terraform module.
  return [...goals, ...undeclared]
    .filter((resource) => isCloudResource(resource) && resource.viewOf === undefined)
    .map((resource) => ({
      type: resource.type,
      name: resource.name,
      protect: resource.protect && !("id" in resource && resource.hasProtectMark),
      stack: parseUrn(resource.urn).stack,
      isInProgram: !("id" in resource),
      isGuarded: (guard.whyGuarded(resource)?.by ?? "protect") !== "protect",
      patterns: stackPatterns(resource, config.guardSettings, guard),
    }));
}

const shortName = (name: string) => name.slice(name.lastIndexOf("/") + 1);

/** Exports every stack of the project but `previewed`. One that has a config file may be in another backend. */
export async function readOtherStacks(project: Project, previewed: string, ask: AskPulumi, config: Config) {
  const listed = parsePrinted(await ask(["stack", "ls", "--json", "--non-interactive"]), "The list of stacks");
  const names = (listed as { name: string }[]).map(({ name }) => name).filter((name) => shortName(name) !== previewed);
  const configured = readdirSync(project.root).flatMap(
    (file) => /^Pulumi\.(.+)\.(?:ya?ml|json)$/.exec(file)?.[1] ?? [],
  );

  const sightings: Sighting[][] = [];
  const read = new Set([previewed]);
  const progress = new Progress();
  const waiting = names.values();
  const work = async () => {
    for (const name of waiting) {
      progress.show(`Read ${sightings.length} of ${names.length} stacks…`);
      try {
        const { state } = await exportOf(ask, name);
        sightings.push(sightingsIn(state, [], config, await readStackTags(ask, { name }, config)));
        read.add(shortName(name));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    }
  };
  await Promise.all(Array.from({ length: EXPORTS_AT_A_TIME }, work)).finally(() => {
    progress.clear();
  });
  const unread = [...new Set([...names.map(shortName), ...configured])].filter((name) => !read.has(name));
  return { sightings: sightings.flat(), unread: unread.sort() };
}
