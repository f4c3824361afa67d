import { pathOf, type Cause, type Replace } from "../model/change";
import { automaticName } from "../model/physical-name";
import { unsealWith } from "../properties/leaves";
import { covers, formatPath, overlaps, valueAt, type Path } from "../properties/path";
import { ignoring } from "../properties/reset";
import { isSecret } from "../properties/value";
import { explain, inputEdits } from "./causes";
import type { Changes } from "./changes";
import { askProvider, reveal } from "./provider-step";
import { traceUpstream } from "./upstream";

/**
 * Once the engine has a reason to replace, such as a taint, it does not ask the provider about the inputs. An approval
 * covers only the causes that it names, so this adds the edits that would have forced the replace too.
 */
export async function withOtherCauses(changes: Changes, change: Replace): Promise<Replace> {
  const { facts } = changes;
  const { old: stored, next: goal } = change;
  if (!facts.isGuarded(stored) && !facts.isGuarded(goal)) return change;
  if (inputEdits(stored, goal).length === 0) return change;

  const revealed = await reveal(facts.oracle, stored);
  const old = "gap" in revealed ? stored : revealed.value;
  // The engine's plan masks secrets, and holds the automatic name that it has made for the new resource.
  const renewedName = automaticName(old) && automaticName(goal);
  const unchanged = [...goal.ignoreChanges, ...(renewedName ? [formatPath(renewedName.path)] : [])];
  const next = { ...goal, inputs: ignoring(unchanged, old.inputs, unsealWith(goal.inputs, old.inputs)) };
  const edited = inputEdits(old, next).flatMap(({ kind, path }) => (kind === "opaque" ? [] : [path]));
  if (edited.length === 0) return change;

  // With no provider to ask, any of the edits may be forcing.
  const answer = await askProvider(facts.oracle, old, next, facts.program.providerOf(next));
  const forcing = "gap" in answer ? edited : answer.value.forcing;

  const named = change.causes.map(pathOf).filter((path) => path !== undefined);
  const isNew = (cause: Cause) => cause.kind === "input" && !named.some((path) => overlaps(path, cause.path));
  const sides = { stored: old, current: old, next, upgraded: false };
  const found = forcing.length > 0 ? explain(forcing, sides).filter(isNew) : [];
  const others = await Promise.all(found.map((cause) => traceUpstream(changes, old, goal, cause)));
  const causes = [...change.causes, ...others];
  const covered = causes.map(pathOf).filter((path) => path !== undefined);
  // `check` takes a secret to be as it was deployed.
  const isInPlan = (path: Path) => !isSecret(valueAt(next.inputs, path));
  const otherEdits = edited.filter((path) => isInPlan(path) && !covered.some((cause) => covers(cause, path)));
  return { ...change, causes, otherEdits };
}
