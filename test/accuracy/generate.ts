// A seed gives a stack, edits to it, and the circumstances in which they are deployed.
import { keyOf, makeCluster, random } from "./clusters";
import { editCluster } from "./edits";

/**
 * Among hundreds of edits one always raises a doubt, and the engine's plan then shows them all. What the default
 * settings miss can only be measured in a stack of lone resources, with no edit that a policy can see.
 */
const NOTHING_VISIBLE = "only edits that a policy is not shown";

/** Seeds take these in turn. */
export const CIRCUMSTANCES = [
  "typed passphrase",
  "plain",
  "retry after a failed update",
  "--refresh",
  "--target",
  "--target --target-dependents",
  "--exclude",
  "--exclude --exclude-dependents",
  "after a preview of other code",
  "retry after a failed create",
  NOTHING_VISIBLE,
];

/** The flags that narrow the run, as `[flag, key]`, and those that stand alone. */
function selection({ chance }, circumstance, clusters, newProviders) {
  const [flag, ...others] = circumstance.split(" ");
  const members = clusters.flatMap(({ before }) => before.map(({ key }) => key).filter(keyOf));
  const withDependents = others.length > 0;
  const chosen = {
    "--target": () => [...newProviders, ...members.filter(() => chance(withDependents ? 0.35 : 0.7))],
    "--exclude": () => members.filter(() => chance(withDependents ? 0.12 : 0.25)),
  };
  return { selected: chosen[flag]?.().map((key) => [flag, key]) ?? [], flags: flag === "--refresh" ? [flag] : others };
}

export function generate(seed, clusterCount, minor) {
  const dice = random(seed);
  const circumstance = CIRCUMSTANCES[seed % CIRCUMSTANCES.length];
  const isPartial = /^--(target|exclude)/.test(circumstance);
  const run = {
    minor,
    isPartial,
    staysHidden: circumstance === NOTHING_VISIBLE,
    refreshes: circumstance === "--refresh",
    // The engine can refuse a removal when a former dependent is not a target.
    allowsRemovals: !circumstance.startsWith("--target"),
    newProviders: new Map(),
    tainted: [],
    flagged: [],
    drifted: [],
  };
  const clusters = Array.from({ length: clusterCount }, (_, i) =>
    editCluster(dice, makeCluster(dice, i + 1, run), run),
  );
  const { tainted, flagged, drifted, newProviders } = run;
  const isFlag = circumstance.startsWith("--");
  return {
    circumstance,
    clusters,
    tainted,
    drifted,
    flagged,
    newProviders: [...newProviders.values()],
    ...(isFlag ? selection(dice, circumstance, clusters, newProviders.keys()) : { selected: [], flags: [] }),
    /** The clusters whose edits were in the update that failed. */
    tried: circumstance.startsWith("retry") ? clusters.filter(() => dice.chance(0.5)) : [],
  };
}
