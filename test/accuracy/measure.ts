// Runs one generated stack through the real engine, without the pack and with it, and counts where they disagree.
import fs from "node:fs";
import path from "node:path";
import { editState } from "../testbed/expect";
import { TestStack } from "../testbed/stack";
import { GUARDS, UNVERIFIED, allowing } from "../testbed/subjects";
import { ANCHORS, GUARDED_NAMES, keyOf, script } from "./clusters";
import { withCloudIds } from "./edits";
import { generate } from "./generate";
import { entriesOf, kindOfMiss, lostIn, named, namedInTime, textAbout } from "./score";

export const SETTINGS = ["always", "when-unsure"];

const QUICKLY = {
  quickStart: true,
  env: { PULUMI_SKIP_CHECKPOINTS: "true" },
  projectYaml: { runtime: { name: "nodejs", options: { typescript: false, nodeargs: "--require ./lean-sdk.js" } } },
};

/** The engine rejected what was generated, so there is nothing to compare with. */
export class EngineRefusal extends Error {}

function accepted(run) {
  if (run.code !== 0) throw new EngineRefusal(run.output.match(/error: .*/g)?.join("\n") ?? run.output.slice(-4000));
  return run;
}

export async function measure(seed, clusterCount, settings = SETTINGS) {
  const stack = await TestStack.create({ script, ...QUICKLY });
  try {
    stack.write("lean-sdk.js", fs.readFileSync(path.join(__dirname, "lean-sdk.js"), "utf8"));
    const trial = await Trial.prepare(stack, generate(seed, clusterCount, stack.cli.minor));
    for (const askEngine of settings) await trial.measure(askEngine);
    return { seed, clusterCount, circumstance: trial.circumstance, counts: trial.counts, faults: trial.faults };
  } finally {
    stack.dispose();
  }
}

/** Deploys some clusters' edits in an update that fails, which leaves old copies in state or replaces half done. */
async function failAnUpdate(stack, { circumstance, clusters, tried, newProviders }) {
  const program = [
    ...newProviders,
    ...clusters.flatMap((cluster) => cluster[tried.includes(cluster) ? "after" : "before"]),
  ];
  // It is created after all the others, and so fails just before the deletes would begin.
  const last = { name: "last", type: "gen:index:Plain", options: { dependsOn: program.map(({ key }) => key) } };
  const unlucky = circumstance.endsWith("create") ? tried.at(-3).after.map(({ name }) => name) : [];
  stack.script({ ...script, createFails: ["last", ...unlucky] });
  const run = await stack.program([...ANCHORS, ...withCloudIds(program, stack.store), last]).up({ pack: false });
  if (!run.output.includes("the cloud refused")) throw new EngineRefusal(run.output.slice(-2000));
  stack.script(script);
}

/** One stack, deployed, and the engine's own verdict on its edits. */
class Trial {
  /** By row and then by column, as the tables in docs/accuracy.md have them. */
  counts = {};
  faults = [];

  static async prepare(stack, generated) {
    const { clusters, newProviders, tainted, drifted, flagged, selected, flags, tried } = generated;
    const [before, after] = ["before", "after"].map((side) => clusters.flatMap((cluster) => cluster[side]));
    accepted(await stack.program([...ANCHORS, ...withCloudIds(before, stack.store)]).up({ pack: false }));
    const program = [...ANCHORS, ...newProviders, ...withCloudIds(after, stack.store)];
    for (const key of tainted) editState(stack, key, { taint: true });
    for (const [key, outputs] of drifted) stack.drift(key, outputs);
    if (tried.length > 0) await failAnUpdate(stack, generated);

    const [deployed, state] = [stack.snapshot(), (await stack.export()).deployment.resources];
    stack.program(program);
    const withUrns = [...flagged.map((key) => ["--replace", key]), ...selected];
    const args = [...flags, ...withUrns.flatMap(([flag, key]) => [flag, stack.urn(key)])];
    const truth = accepted(await stack.up({ pack: false, args }));
    return new Trial({ ...generated, stack, program, args, deployed, state, truth });
  }

  constructor(parts) {
    Object.assign(this, parts);
    this.lost = this.guardedLossIn(this.truth);
    const changed = this.truth.steps.filter(({ op }) => !["same", "refresh", "read"].includes(op));
    this.changeCount = new Set(changed.map(({ name }) => keyOf(name) ?? name)).size;
  }

  async measure(askEngine) {
    const preview = await this.run("preview", askEngine);
    const planned = this.guardedLossIn(preview);
    const blocked = named(preview.findings, GUARDS);
    const unverified = named(preview.findings, [UNVERIFIED]);
    // A finding that is about the whole run, or that names only its first few resources.
    const isUnnamed = (one) => named([one], [UNVERIFIED]).size === 0 || /\d+ more could not be/.test(one.message);
    const isRefused = ({ findings }) => findings.some((one) => one.policy === UNVERIFIED && isUnnamed(one));
    const warned = named(preview.findings, ["possible-replace"]);
    const seenInPreview = { blocked, unverified, refused: isRefused(preview) };
    this.score(`${askEngine}, preview`, preview, { ...seenInPreview, accused: blocked, warned, planned });
    if (blocked.size > 0 && preview.code === 0) this.fault("a block that passed", `${askEngine}, preview`, preview);

    // An enforcing update ends at its first block. So what is really lost is allowed by name, and must be named as such.
    const allowed = [...this.lost, ...blocked];
    for (const mode of ["up", "up --skip-preview"]) {
      if (mode !== "up") await this.previewOtherCode(askEngine);
      let update = await this.run(mode, askEngine, allowed);
      const hasStopped = () => update.code !== 0 && !(this.isUnaskable(askEngine) && isRefused(update));
      if (hasStopped()) update = await this.run(mode, askEngine, allowed, [...GUARDS, UNVERIFIED]);
      if (hasStopped()) this.fault("an advisory update failed", `${askEngine}, ${mode}`, update);
      const earlier = mode === "up" ? seenInPreview : { blocked: [], unverified: [] };
      this.score(`${askEngine}, ${mode}`, update, {
        blocked: new Set([...earlier.blocked, ...namedInTime(update, GUARDS)]),
        accused: new Set([...earlier.blocked, ...named(update.findings, GUARDS)]),
        unverified: new Set([...earlier.unverified, ...namedInTime(update, [UNVERIFIED])]),
        refused: earlier.refused || isRefused(update),
        planned,
      });
    }

    const [column, enforced] = [`${askEngine}, up --skip-preview`, await this.run("up --skip-preview", askEngine)];
    this.count("updates with nothing allowed", column);
    for (const key of new Set(enforced.destroyed.map(keyOf).filter(this.isGuarded))) {
      this.count("guarded resources that those destroyed", column);
      if (askEngine === "always" || !this.kindOfMiss(key, column)) this.fault("destroyed", column, enforced, key);
    }
  }

  run(mode, askEngine, allowed = [], advisory = []) {
    const typePassphrase = this.circumstance === "typed passphrase";
    const allow = allowing([...new Set(allowed)].map((key) => `${key}*`));
    // No rule allows what could not be checked, and without the passphrase something never can be.
    const lenient =
      typePassphrase && !this.isUnaskable(askEngine) && allow.length > 0 ? [UNVERIFIED, ...advisory] : advisory;
    const config = {
      ...Object.fromEntries(lenient.map((policy) => [policy, "advisory"])),
      "guard-settings": { guard: GUARDED_NAMES, askEngine, allow },
    };
    const options = { args: this.args, config, typePassphrase };
    this.stack.restore(this.deployed);
    return mode === "preview" ? this.stack.preview(options) : this.stack.up({ ...options, preview: mode === "up" });
  }

  /** Previews the same edits with every resource shielded from them, which must vouch for nothing afterwards. */
  async previewOtherCode(askEngine) {
    if (this.circumstance !== "after a preview of other code") return;
    const shielded = (spec) => ({
      ...spec,
      options: { ...spec.options, ignoreChanges: ["from"], replaceOnChanges: [] },
    });
    this.stack.program(this.program.map((spec) => (keyOf(spec.name) && !spec.get ? shielded(spec) : spec)));
    await this.run("preview", askEngine);
    this.stack.program(this.program);
  }

  score(column, run, { blocked, accused, unverified, refused, warned = new Set(), planned }) {
    const isTyped = this.circumstance === "typed passphrase";
    this.count("stacks", column);
    this.count("resource changes", column, this.changeCount);
    if (run.output.includes("running a preview of its own"))
      this.count("stacks on which the pack asked the engine", column);
    for (const key of this.lost) {
      this.count("guarded resources lost without the pack", column);
      const kind = column.startsWith("always") ? undefined : this.kindOfMiss(key, column);
      if (blocked.has(key)) this.count("blocked", column);
      else if (refused || unverified.has(key)) this.count("blocked as not verified", column);
      else if (warned.has(key)) this.count("warned of, as a possible replace", column);
      else if (kind) this.count(`missed: ${kind}`, column);
      else this.fault("missed otherwise", column, run, key);
    }
    for (const key of [...accused].filter((key) => !this.lost.has(key))) {
      if (planned.has(key)) this.note("blocked, and planned by the engine, but not carried out", column, run, key);
      else this.fault("false blocks", column, run, key);
    }
    for (const key of [...unverified].filter((key) => !this.lost.has(key))) {
      if (isTyped) this.count("harmless, but not verified for want of the passphrase", column);
      else this.fault("false blocks", column, run, key);
    }
    if (refused && isTyped) this.count("runs refused for want of the passphrase", column);
    else if (refused) this.fault("runs refused otherwise", column, run);
  }

  /** The pack must have the engine's plan and cannot get it, so it refuses the whole run. */
  isUnaskable = (askEngine) => askEngine === "always" && this.circumstance === "typed passphrase";
  isGuarded = (key) => key !== undefined && (key.startsWith("g") || this.isProtected(key));
  /** By state, not by the first program: an update that failed may have lifted `protect` since. */
  isProtected = (key) => entriesOf(key, this.state).some(({ protect }) => protect);
  guardedLossIn = (run) => new Set([...lostIn(run, this.state)].filter(this.isGuarded));
  clusterOf = (key) => this.clusters.find(({ before }) => before.some((spec) => spec.key === key));
  kindOfMiss = (key, column) => kindOfMiss(key, this.clusterOf(key), this.truth, !column.endsWith("--skip-preview"));

  count(row, column, by = 1) {
    (this.counts[row] ??= {})[column] = (this.counts[row][column] ?? 0) + by;
  }

  fault(what, column, run, key?) {
    this.note(what, column, run, key, true);
  }

  /** Counts a case, and keeps all that is needed to understand it. */
  note(what, column, run, key, isFault = false) {
    this.count(what, column);
    if (!key) return this.faults.push({ isFault, what, column, output: run.output.slice(-3000) });
    const cluster = this.clusterOf(key);
    const isInCluster = (name) => cluster.before.some((spec) => spec.key === (keyOf(name) ?? name));
    const stepsOf = ({ steps }) => steps.filter(({ name }) => isInCluster(name)).map(({ op, name }) => `${op} ${name}`);
    this.faults.push({
      isFault,
      what,
      column,
      key,
      said: run.findings.flatMap((finding) => textAbout(finding, key)),
      engine: stepsOf(this.truth),
      steps: stepsOf(run),
      selected: this.selected.filter(([, other]) => isInCluster(other)).map((pair) => pair.join(" ")),
      failedOnce: this.tried.includes(cluster),
      ...cluster,
    });
  }
}
