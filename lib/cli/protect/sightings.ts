// What the stacks of a project hold, as far as the list of protections needs it.
import { guardOver } from "../../guard/guard";
import { stackPatterns, type Sighting } from "../../guard/protections";
import type { Tags } from "../../guard/selector";
import { Program } from "../../model/program";
import { isCloudResource, type Goal } from "../../model/resource";
import type { State } from "../../model/state";
import { parseUrn } from "../../model/urn";
import { readStackTags, type AskPulumi } from "../../pulumi/guarded/deployed-stack";
import type { Project } from "../../pulumi/host/project";
import type { Config } from "../../settings/config";
import { readProjectStacks } from "../project-stacks";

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

export async function readOtherStacks(project: Project, previewed: string, ask: AskPulumi, config: Config) {
  const sightings: Sighting[][] = [];
  const unread = await readProjectStacks(
    project,
    ask,
    async ({ name, state }) => {
      sightings.push(sightingsIn(state, [], config, await readStackTags(ask, { name }, config)));
    },
    previewed,
  );
  return { sightings: sightings.flat(), unread };
}
