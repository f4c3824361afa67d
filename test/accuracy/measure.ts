// Runs one generated stack through the real engine with the pack, and counts where the two disagree.
//
// An update that enforces ends at its first block, and so tells of one resource at most. The updates here allow the
// losses instead. A change that is allowed is still named, so each must be named before the engine begins to delete it.
import { stripVTControlCharacters } from "node:util";
import { ensureCli } from "../testbed/install";
import { GUARDS, STABILITY, UNVERIFIED, allowing } from "../testbed/subjects";
import { GUARDED_NAMES, keyOf } from "./clusters";
import { generate } from "./generate";
import { changeCount, entriesByKey, followsNewResource, keysOf, lostIn, named, namedInTime, textAbout } from "./score";
import { Trial } from "./trial";
import { type Command, FAULTS, type Outcome, type Row, verdicts } from "./verdicts";

const mandatory = ({ findings }) => findings.filter(({ level }) => level === "mandatory");
const isRefused = (run) => run.code !== 0 && mandatory(run).some(({ policy }) => policy === UNVERIFIED);

/**
 * `quick` makes only a preview and an update with no preview, which between them have both phases of `up`. It takes the
 * engine's steps from that update, and saves no checkpoints, so the accounting at the end of an update finds nothing.
 */
export async function measure(seed: number, clusterCount: number, { quick = false } = {}) {
  const trial = new Trial(generate(seed, clusterCount, (await ensureCli()).minor));
  try {
    await trial.deploy();
    return await new Measurement(trial, quick).take();
  } finally {
    trial.dispose();
  }
}

class Measurement {
  /** By row and then by column. */
  readonly #counts: Partial<Record<Row, Record<string, number>>> = {};
  /** Each case that is not a plain block, with all that is needed to understand it. */
  readonly #cases: { row: Row; column: string; [detail: string]: unknown }[] = [];
  readonly #entries;
  /** The update whose steps say what the edits do. */
  #truth;
  #atRisk: string[];
  #unsettled: string[];

  constructor(
    readonly trial: Trial,
    readonly isQuick: boolean,
  ) {
    this.#entries = entriesByKey(trial.state);
  }

  async take() {
    const { name, noPlan, differs, atPrompt } = this.trial.generated.circumstance;
    // What has no plan must be refused, and what no plan shows must fail the run. An allowance would hide both.
    const enforces = Boolean(noPlan) || differs === "options";
    const preview = await this.#run("preview", []);
    const update = await this.#run("up --skip-preview", enforces ? [] : ["*"]);
    this.#truth = this.isQuick && update.code === 0 ? update : await this.trial.withoutPack();
    this.#atRisk = this.#guardedLossIn(this.#truth);
    this.#unsettled = this.#guardedLossIn(preview).filter(
      (key) => !this.#atRisk.includes(key) && followsNewResource(key, this.#clusterOf(key), this.#truth),
    );

    this.#scorePreview(preview);
    this.#scoreUpdate("up --skip-preview", update, enforces);
    if (!this.isQuick || atPrompt) {
      const allowed = enforces ? [] : [...this.#atRisk, ...this.#unsettled].map((key) => `${key}*`);
      this.#scoreUpdate("up", await this.#run("up", allowed), enforces);
    }
    if (!this.isQuick && !enforces) this.#checkEnforced(await this.#run("up --skip-preview", []));
    const [counts, cases] = [this.#counts, this.#cases];
    return { circumstance: name, counts, cases, faults: cases.filter(({ row }) => FAULTS.includes(row)) };
  }

  async #run(command: Command, allowed: string[]) {
    const config = { "guard-settings": { guard: GUARDED_NAMES, allow: allowing(allowed) } };
    // Only the accounting can tell of what no plan shows.
    const checkpoints = !this.isQuick || this.trial.generated.circumstance.differs === "options";
    const run = await this.trial.run(command, config, { checkpoints });
    // Those programs do differ between their runs. No other does, and no edit reorders a list.
    if (!this.trial.generated.circumstance.differs) {
      for (const { message } of run.findings.filter(({ policy }) => STABILITY.includes(policy))) {
        this.#count("wronglyUnstable", command, 1);
        this.#cases.push({ row: "wronglyUnstable", column: this.#column(command), said: message.slice(0, 1000) });
      }
    }
    return run;
  }

  #scorePreview(run) {
    const { noPlan, differs } = this.trial.generated.circumstance;
    if (noPlan === "passphrase" && isRefused(run)) return this.#scoreRefusal("preview", run);
    const accused = run.code === 0 ? [] : named(mandatory(run), differs ? [...GUARDS, UNVERIFIED] : GUARDS);
    // A preview destroys nothing. It is not shown options, but it does see that a resource is missing.
    const isUnseen = (key) => differs === "options" && this.#clusterOf(key).after.length > 0;
    const warned = named(run.findings, ["possible-replace"]);
    this.#score("preview", run, { stopped: accused, accused, warned, differs: this.#atRisk.filter(isUnseen) });
    if ((isRefused(run) && !differs) || (run.code !== 0 && accused.length === 0))
      this.#record("wronglyBlocked", "preview", run);
  }

  #scoreUpdate(command: Command, run, enforces: boolean) {
    const { noPlan, differs } = this.trial.generated.circumstance;
    if (noPlan && isRefused(run)) return this.#scoreRefusal(command, run);
    const accused = named(run.findings, GUARDS);
    // The steps of an `up` that ends in its preview were only planned.
    const touched = run.programRuns.includes("update") ? this.#guardedLossIn(run) : this.#guardedDestroyedIn(run);
    const spared = run.code === 0 ? [] : this.#atRisk.filter((key) => !touched.includes(key));
    const inTime = namedInTime(run, GUARDS).filter((key) => !enforces || !keysOf(run.destroyed).includes(key));
    const failedBy = enforces ? named(run.code === 0 ? [] : mandatory(run), GUARDS) : accused;
    this.#score(command, run, { stopped: [...inTime, ...spared], accused, differs: differs ? failedBy : [] });
    if (run.code !== 0 && !enforces) this.#record("wronglyBlocked", command, run);
  }

  #scoreRefusal(command: Command, run) {
    this.#count("refused", command, 1);
    for (const key of this.#guardedDestroyedIn(run)) this.#record("lost", command, run, key);
  }

  /** The direct evidence: with nothing allowed, no Delete reaches a guarded resource. */
  #checkEnforced(run) {
    for (const key of this.#guardedDestroyedIn(run)) {
      const isApart = this.trial.generated.circumstance.differs && run.code !== 0;
      this.#record(isApart ? "differs" : "lost", "up --skip-preview", run, key);
    }
  }

  #score(command: Command, run, outcome: Omit<Outcome, "atRisk" | "unsettled">) {
    const { atRisk, blocked, ...others } = verdicts({ ...outcome, atRisk: this.#atRisk, unsettled: this.#unsettled });
    this.#count("stacks", command, 1);
    this.#count("changes", command, changeCount(this.#truth));
    this.#count("atRisk", command, atRisk.length);
    this.#count("blocked", command, blocked.length);
    for (const [row, keys] of Object.entries(others))
      for (const key of keys) this.#record(row as Row, command, run, key);
  }

  /** `protect` counts as state has it: an update that failed may have lifted it since the first program. */
  #isGuarded = (key: string) => key.startsWith("g") || this.#entries.get(key)?.some(({ protect }) => protect);
  #guardedLossIn = (run) => lostIn(run, this.#entries).filter(this.#isGuarded);
  #guardedDestroyedIn = (run) => keysOf(run.destroyed).filter(this.#isGuarded);
  #clusterOf = (key: string) =>
    this.trial.generated.clusters.find(({ before }) => before.some((one) => one.key === key));
  #column = (command: Command) => `${command}, ${this.trial.generated.isInline ? "inline" : "on disk"}`;

  #count(row: Row, command: Command, by: number) {
    const columns = (this.#counts[row] ??= {});
    columns[this.#column(command)] = (columns[this.#column(command)] ?? 0) + by;
  }

  /** Without a key, the case is the whole run. */
  #record(row: Row, command: Command, run, key?: string) {
    this.#count(row, command, 1);
    const said = mandatory(run).filter(({ policy }) => command !== "preview" || !GUARDS.includes(policy));
    const ofRun = () => ({
      said: said.map(({ message }) => message.slice(0, 1000)),
      output: stripVTControlCharacters(run.output).slice(-2000),
    });
    this.#cases.push({ row, column: this.#column(command), ...(key ? this.#detailsOf(key, run) : ofRun()) });
  }

  #detailsOf(key: string, run) {
    const { selected, tried } = this.trial.generated;
    const cluster = this.#clusterOf(key);
    const isInCluster = (name) => cluster.before.some((spec) => spec.key === (keyOf(name) ?? name));
    const stepsOf = ({ steps }) => steps.filter(({ name }) => isInCluster(name)).map(({ op, name }) => `${op} ${name}`);
    return {
      key,
      said: run.findings.flatMap((finding) => textAbout(finding, key)),
      engine: stepsOf(this.#truth),
      steps: stepsOf(run),
      selected: selected.filter(isInCluster),
      failedOnce: tried.includes(cluster),
      ...cluster,
    };
  }
}
