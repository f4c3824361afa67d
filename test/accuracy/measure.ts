// Runs one generated stack through the real engine, with and without the pack, and lists where they disagree.
import fs from "node:fs";
import path from "node:path";
import { editState } from "../testbed/expect";
import { TestStack } from "../testbed/stack";
import { config, generate, idOf, script } from "./generate";

const GUARDS = ["no-guarded-replace", "no-guarded-delete"];

/** The resources that findings are about: the first word of each, or every name in a grouped one. */
function named(run, ...policies) {
  const messages = run.findings.filter(({ policy }) => policies.includes(policy)).map(({ message }) => message);
  const subjects = messages.flatMap((text) =>
    text.startsWith("The same goes") ? text.split(/\s+/) : text.split(" ", 1),
  );
  return new Set(subjects.map(idOf).filter(Boolean));
}

function destroyed(run, isGuarded, isRetained) {
  const replaced = new Set(run.replaced.map(idOf));
  const deleted = run.steps.filter(({ op }) => op.startsWith("delete")).map(({ name }) => idOf(name));
  return new Set([...replaced, ...deleted.filter((id) => !isRetained(id))].filter(isGuarded));
}

export async function measure(seed, clusterCount) {
  const stack = await TestStack.create({ script, env: { PULUMI_SKIP_CHECKPOINTS: "true" } });
  try {
    return await measureIn(stack, seed, generate(seed, clusterCount, stack.cli.minor));
  } finally {
    stack.dispose();
  }
}

async function measureIn(stack, seed, { clusters, refresh, targets, tainted, flagged, drifted }) {
  const [before, after] = ["before", "after"].map((side) => clusters.flatMap((cluster) => cluster[side]));
  const specOf = (id) => before.find(({ key }) => key === id);
  const clusterOf = (id) => clusters.find((cluster) => cluster.before.includes(specOf(id)));
  const isGuarded = (id) => id !== undefined && (id.startsWith("g") || specOf(id).options.protect === true);
  const lost = (run) => destroyed(run, isGuarded, (id) => specOf(id)?.options.retainOnDelete);

  const deployment = await stack.program(before).up({ pack: false });
  if (deployment.code !== 0) throw new Error(`Seed ${seed} does not deploy:\n${deployment.output}`);
  for (const key of tainted) editState(stack, key, { taint: true });
  for (const [key, outputs] of drifted) stack.drift(key, outputs);
  const deployed = stack.snapshot();
  stack.program(after);
  const args = [
    ...(refresh ? ["--refresh"] : []),
    ...flagged.flatMap((key) => ["--replace", stack.urn(key)]),
    ...targets.flatMap((key) => ["--target", stack.urn(key)]),
  ];
  const update = (settings = {}, levels = {}) =>
    stack.restore(deployed).up({ args, config: { ...levels, "guard-settings": { ...config, ...settings } } });

  const truth = await stack.up({ pack: false, args });
  if (truth.code !== 0)
    return { counts: { "seeds that the engine itself fails": 1 }, faults: [], engineError: truth.output };
  const preview = await stack.restore(deployed).preview({ args, config: { "guard-settings": config } });

  const counts = { seeds: 1, edits: clusters.flatMap(({ edits }) => Object.keys(edits)).length };
  const faults = [];
  const count = (what, by = 1) => (counts[what] = (counts[what] ?? 0) + by);
  const fault = (what, id, run) => {
    const said = run.findings.filter(({ message }) => message.includes(id)).map(({ message }) => message.slice(0, 500));
    const steps = run.steps
      .filter(({ name }) => clusterOf(idOf(name)) === clusterOf(id))
      .map(({ op, name }) => `${op} ${name}`);
    faults.push({
      seed,
      what,
      id,
      said,
      steps,
      flags: { refresh, targeted: targets.length > 0 && targets.filter((key) => clusterOf(key) === clusterOf(id)) },
      ...clusterOf(id),
    });
  };
  const edited = (id, ...kinds) => Object.values(clusterOf(id).edits).some((edit) => kinds.includes(edit));
  const hiddenOption = (id) => edited(id, "trigger", "newOption");
  count(
    "resource changes",
    new Set(truth.steps.filter(({ op }) => !["same", "refresh"].includes(op)).map(({ name }) => idOf(name) ?? name))
      .size,
  );

  // The preview against its own plan.
  const [planned, blocked, possible] = [lost(preview), named(preview, ...GUARDS), named(preview, "possible-replace")];
  const leavesNoTrace = (id) => clusterOf(id).before.some(({ type }) => /^legacy:|Echo$/.test(type));
  count("guarded replaces and deletes planned", planned.size);
  for (const id of planned) {
    if (blocked.has(id)) count("blocked in preview");
    else if (possible.has(id)) count("possible-replace in preview");
    else if (hiddenOption(id) && leavesNoTrace(id)) count("limit: hidden option, and no trace in the preview");
    else fault("missed in preview", id, preview);
  }
  for (const id of blocked) if (!planned.has(id)) fault("false block in preview", id, preview);
  if (named(preview, "no-unverified-change").size > 0)
    fault("unverified", [...named(preview, "no-unverified-change")][0], preview);

  // With all that the preview blocked allowed, only a possible replace that came true may stop the update.
  const allow = [...blocked].flatMap((id) =>
    ["replace", "delete"].map((action) => ({ name: `${id}*`, action, reason: "Meant" })),
  );
  const agreed = await update({ allow });
  const stoppedFor = named({ findings: agreed.findings.filter(({ level }) => level === "mandatory") }, ...GUARDS);
  count("updates after a passed preview");
  for (const id of stoppedFor) {
    if (possible.has(id) && lost(truth).has(id)) count("possible-replace came true");
    else if (hiddenOption(id) && leavesNoTrace(id) && lost(truth).has(id))
      count("limit: hidden option, stopped only by the update");
    else fault("blocked after its preview passed", id, agreed);
  }

  // From here on, no preview has run on this machine. Advisory, the update shows its verdict on every resource.
  fs.rmSync(path.join(stack.home, "replace-guard", "previews"), { recursive: true, force: true });
  const observed = await update({}, { "no-guarded-replace": "advisory", "no-guarded-delete": "advisory" });
  const reported = named(observed, ...GUARDS);
  count("guarded replaces and deletes carried out", lost(observed).size);
  for (const id of lost(observed)) {
    if (reported.has(id)) count("reported in the update");
    else if (hiddenOption(id)) count("limit: hidden option, in an update with no preview");
    else fault("missed in the update", id, observed);
  }
  for (const id of reported) {
    if (lost(observed).has(id) || planned.has(id)) continue;
    if (edited(id, "shield", "detach", "remove", "rename"))
      count("limit: shielded in the same edit, in an update with no preview");
    else fault("false block in the update", id, observed);
  }

  const enforced = await update();
  for (const id of new Set(enforced.replaced.map(idOf).filter(isGuarded)))
    if (!hiddenOption(id)) fault("replaced despite the pack", id, enforced);
  if (enforced.code !== 0) {
    count("blocked updates");
    const reverted = await stack.program(before).preview({ pack: false });
    const outsideCode = (id) =>
      edited(
        id,
        "taint",
        "drift",
        "harmlessDrift",
        "trigger",
        "newOption",
        "shield",
        "detach",
        "rename",
        "alias",
        "aliasAndForce",
      );
    const chains = [...named(enforced, ...GUARDS)].map(clusterOf);
    for (const id of reverted.replaced.map(idOf).filter(isGuarded)) {
      if (!outsideCode(id) && chains.includes(clusterOf(id))) fault("replace pending after the revert", id, enforced);
    }
  }
  return { counts, faults };
}
