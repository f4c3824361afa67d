// `replace-guard protect`: has the program set Pulumi's `protect` on what the settings guard.
import { coversStack, protectionKey, updatedProtections, type Protection } from "../../guard/protections";
import type { EnginePlan } from "../../model/engine-plan";
import type { Resource } from "../../model/resource";
import { readStackTags, type DeployedStack } from "../../pulumi/guarded/deployed-stack";
import { IGNORE_PROTECT } from "../../pulumi/guarded/lift-protect";
import { IGNORE_PROTECT_SINCE } from "../../pulumi/host/cli-version";
import { requireProject } from "../../pulumi/host/project";
import { tryEdits } from "../../source/file-edits";
import { openGeneratedFile } from "../../source/generated-file";
import { InputError } from "../../util/input-error";
import { counted, listed, names, quoted, word } from "../../wording/text";
import { confirmEdits } from "../confirm-edits";
import { EXIT, note, type Outcome } from "../formats";
import { hiddenPreview, wholePlanOf } from "../hidden-preview";
import type { Invocation } from "../invocation";
import { askingIn, cliMinorIn, openStack } from "../open-stack";
import { validConfigFrom } from "../settings";
import { readOtherStacks, sightingsIn } from "./sightings";

export async function protect(invocation: Invocation): Promise<Outcome> {
  const [stray] = invocation.positionals;
  if (stray !== undefined)
    throw new InputError(`protect takes no ${quoted(stray)}: it protects all that the settings guard.`);
  const project = requireProject(invocation.directory);
  const config = validConfigFrom(invocation.settingsFile);
  const file = openGeneratedFile(project);
  if ((await cliMinorIn(invocation)) < IGNORE_PROTECT_SINCE)
    throw new InputError(`protect needs Pulumi 3.${IGNORE_PROTECT_SINCE} or later, to lift it for an approved change.`);

  const deployed = await openStack(invocation);
  const { stack } = deployed.identity;
  const before = await planOf(invocation, deployed);
  const ask = askingIn(invocation, { isQuiet: true });
  const own = sightingsIn(deployed.state, before.goals, config, await readStackTags(ask, deployed, config));
  const { sightings, unread } = await readOtherStacks(project, stack, askingIn(invocation), config);
  if (unread.length > 0)
    note(`the state of ${listed(unread.map(word))} could not be read. Nothing is added or dropped for that.`);

  const protections = updatedProtections(file.contents.protections, [...own, ...sightings], unread);
  const { edits, lineToAdd } = file.editsFor({ ...file.contents, protections });
  const [wasListed, isListed] = [listing(file.contents.protections, stack), listing(protections, stack)];
  const isInForce = lineToAdd === undefined && !(file.needsBuild && edits.length > 0);
  const check = (after: EnginePlan) => {
    checkPlan(before, after, { wasListed, isListed });
  };

  if (edits.length > 0) {
    await confirmEdits(invocation, project, edits);
    await tryEdits(edits, async () => {
      if (isInForce) check(await planOf(invocation, deployed));
      return true;
    });
  } else if (isInForce) check(before);

  const dropped = file.contents.protections.filter(isAbsentFrom(protections));
  const lines = [
    edits.length > 0 || protections.length > 0
      ? `The list ${edits.length > 0 ? "now has" : "is up to date, with"} ${counted(protections.length, "resource")}.`
      : "Nothing that the settings guard lacks protect.",
    dropped.length > 0 && `No longer listed: ${names(dropped)}.`,
    lineToAdd !== undefined &&
      `Nothing loads it yet. Add this line where it runs before any resource is declared: ${lineToAdd}`,
    edits.length > 0 &&
      `${file.needsBuild ? "Build the program, commit" : "Commit"} the change, and update each stack: protect holds from then on.`,
  ];
  return { output: `${lines.filter(Boolean).join("\n")}\n`, code: EXIT.clean };
}

async function planOf(invocation: Invocation, deployed: DeployedStack): Promise<EnginePlan> {
  const previewed = await hiddenPreview("update", invocation, deployed, { flags: [IGNORE_PROTECT] });
  // Another pack's block fails a preview, and leaves its plan whole.
  const plan = wholePlanOf(previewed, ({ stoppedBy, failed }) => !stoppedBy && (previewed.ok || failed));
  if (plan) return plan;
  throw new InputError("Pulumi's preview failed, so no file was changed.");
}

type ResourceTest = (resource: Pick<Resource, "type" | "name">) => boolean;

function isAbsentFrom(protections: readonly Protection[]): ResourceTest {
  const keys = new Set(protections.map(protectionKey));
  return (resource) => !keys.has(protectionKey(resource));
}

function listing(protections: readonly Protection[], stack: string): ResourceTest {
  const isAbsent = isAbsentFrom(protections.filter(({ stacks }) => coversStack(stacks, stack)));
  return (resource) => !isAbsent(resource);
}

/** Throws unless the program, with the new file, protects what is listed and changes nothing else. */
function checkPlan(
  before: EnginePlan,
  after: EnginePlan,
  { wasListed, isListed }: Record<"wasListed" | "isListed", ResourceTest>,
): void {
  const earlier = new Map(before.goals.map((goal) => [goal.urn, goal]));
  const refuse = (resources: readonly Resource[], problem: string) => {
    if (resources.length > 0) throw new InputError(`No file was changed: ${names(resources)} ${problem}`);
  };
  refuse(
    after.goals.filter((goal) => isListed(goal) && !goal.protect),
    "would still lack protect. The line that loads the generated file must run before any resource is declared.",
  );
  refuse(
    after.goals.filter(
      (goal) => earlier.get(goal.urn)?.protect && !goal.protect && !hasAbove(goal, wasListed, earlier),
    ),
    "would lose the protect that the program gives it.",
  );
  refuse(
    after.goals.filter(({ urn, step }) => step.op === "replace" && earlier.get(urn)?.step.op !== "replace"),
    "would be replaced with the generated file, and not without it.",
  );
  const heirs = after.goals.filter((goal) => goal.protect && !isListed(goal) && !earlier.get(goal.urn)?.protect);
  if (heirs.length > 0)
    note(`protect is inherited by ${names(heirs)}, since the generated file cannot see what is written there.`);
}

/** Whether `resource` or an ancestor passes `test`. */
function hasAbove(resource: Resource, test: ResourceTest, byUrn: ReadonlyMap<string, Resource>): boolean {
  const parent = byUrn.get(resource.parent ?? "");
  return test(resource) || (parent !== undefined && hasAbove(parent, test, byUrn));
}
