// Most previews change nothing that is guarded, and can show it. This test only saves those the time of a second
// preview. It never blocks, and never explains: on the least doubt it gives a reason to ask the engine.
import { isManaged, type Prior } from "../model/resource";
import { hidesReplace, isShownUnchanged, shownOutputsOf } from "../model/shown-outputs";
import { compareInputs } from "../properties/compare";
import { isOrWillBeGuarded, type StackFacts } from "../review/stack-facts";
import { word } from "../wording/text";
import type { StackRun } from "./stack-run";

/** It completes "replace-guard is running a preview of its own, because". Undefined if nothing guarded moves. */
export async function reasonToAsk(facts: StackFacts, { flags, mayImport }: StackRun): Promise<string | undefined> {
  const { state, program, isGuarded } = facts;
  const leftOver = state.leftOver.find(isGuarded);
  if (leftOver) return `an old copy of the guarded ${word(leftOver.name)} is waiting to be deleted`;

  // A new resource may be an import, which Pulumi replaces if the program does not match it.
  const added = program.goals.filter((goal) => program.priorOf(goal)?.external ?? true);
  const guardedAtOnce = added.find(isGuarded);
  if (guardedAtOnce) return `the guarded ${word(guardedAtOnce.name)} is new`;
  const foreign = added.find(facts.isGuardedIfImported);
  if (foreign && (await mayImport())) return `${word(foreign.name)} is new, and is guarded if it is imported`;

  const guarded = state.resources.filter((old) => isManaged(old) && isOrWillBeGuarded(facts, old));
  for (const old of guarded) {
    const doubt = doubtAbout(old, facts);
    if (doubt) return `the guarded ${word(old.name)} ${doubt}`;
  }
  if (guarded.length === 0) return undefined;
  if (flags?.replace.length) return "the command has --replace";
  // An import of a resource's own id in another spelling replaces it, and leaves its outputs as they were.
  return (await mayImport()) ? "the program may set the import option, which policies are not shown" : undefined;
}

function doubtAbout(old: Prior, { state, program }: StackFacts): string | undefined {
  const module = state.get(old.viewOf);
  const next = program.successorOf(module ?? old);
  if (!next) return "is not among the program's resources";
  if (module) {
    const isSame = compareInputs(module.inputs, next.inputs) === "equal" && module.provider === next.provider;
    return isSame && shownOutputsOf(module, next).outputs !== "different"
      ? undefined
      : "is in a module that may change";
  }
  if (old.taint) return "is tainted";
  if (hidesReplace(old)) return "is a Kubernetes object, whose replace leaves no trace in a preview";
  return isShownUnchanged(old, shownOutputsOf(old, next)) ? undefined : "may change";
}
