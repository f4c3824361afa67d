// A seed gives a stack, edits to it, and the circumstance in which they are deployed.
import { type Circumstance, circumstanceOf, isInline } from "./circumstances";
import { keyOf, loneResource, makeCluster, pickType, random } from "./clusters";
import { editAlone, editCluster } from "./edits";

const FIRST_MINOR_WITH_TRIGGERS = 208;

function mostClusters({ noPlan, isUniform, differs, atPrompt }: Circumstance) {
  // More would tell nothing more where the whole run is refused, or where every resource stands alone.
  if (noPlan || isUniform || differs === "options") return 20;
  // These need a whole `up` even in a quick measurement, which doubles their cost.
  return atPrompt ? 100 : Infinity;
}

/** The keys that `--target` or `--exclude` names. */
function selection({ chance }, [flag, withDependents]: string[], clusters, newProviders) {
  const members = clusters.flatMap(({ before }) => before.map(({ key }) => key).filter(keyOf));
  if (flag === "--target") return [...newProviders, ...members.filter(() => chance(withDependents ? 0.35 : 0.7))];
  return flag === "--exclude" ? members.filter(() => chance(withDependents ? 0.12 : 0.25)) : [];
}

/** Returns a function from a number to a cluster with its edits. */
function clusterMaker(dice, { isUniform, differs }, run) {
  const triggers = run.minor >= FIRST_MINOR_WITH_TRIGGERS ? ["trigger", "trigger"] : [];
  const lone = (number, type, edit) => editAlone(loneResource(number, type, edit), edit, run);
  if (differs === "options") {
    return (number) => lone(number, pickType(dice), dice.pick([...triggers, "newOption", "remove"]));
  }
  if (!isUniform) return (number) => editCluster(dice, makeCluster(dice, number, run), run);

  const edit = dice.pick([...triggers, ...(run.canTaint ? ["taint"] : []), "flag", "remove", "importRespelt"]);
  const type = edit === "importRespelt" ? "gen:index:Plain" : pickType(dice);
  return (number) => lone(number, type, edit);
}

export function generate(seed: number, clusterCount: number, minor: number) {
  const dice = random(seed);
  const circumstance = circumstanceOf(seed);
  const { flags = [], providerOdds = 0.05, noPlan, differs, retries, atPrompt } = circumstance;
  const run = {
    minor,
    providerOdds,
    isPartial: flags.includes("--target") || flags.includes("--exclude"),
    refreshes: flags.includes("--refresh"),
    editsInputsOnly: differs === "inputs",
    // A taint is written into the state's file. Before a prompt, it would meet a `protect` that only the edit lifts.
    canTaint: minor >= FIRST_MINOR_WITH_TRIGGERS && noPlan !== "backend" && atPrompt !== "program",
    // So would --replace, which the engine also refuses for a resource that a colleague has yet to deploy.
    canFlag: !atPrompt,
    // The engine can refuse a removal when a former dependent is not a target.
    allowsRemovals: !flags.includes("--target"),
    newProviders: new Map(),
    tainted: [],
    flagged: [],
    drifted: [],
  };
  const length = Math.min(clusterCount, mostClusters(circumstance));
  const make = clusterMaker(dice, circumstance, run);
  const clusters = Array.from({ length }, (_, i) => make(i + 1));
  const { tainted, flagged, drifted, newProviders } = run;
  return {
    circumstance,
    isInline: isInline(seed),
    clusters,
    tainted,
    drifted,
    flagged,
    newProviders: [...newProviders.values()],
    selected: selection(dice, flags, clusters, newProviders.keys()),
    /** The clusters whose edits were in the update that failed. */
    tried: retries ? clusters.filter(() => dice.chance(0.5)) : [],
  };
}

export type Generated = ReturnType<typeof generate>;
