// One generated stack, deployed through the real engine. Each run then starts from that same state.
import fs from "node:fs";
import path from "node:path";
import { FakeCloud } from "../testbed/cloud";
import { editState } from "../testbed/expect";
import { TestStack } from "../testbed/stack";
import { ANCHORS } from "./clusters";
import { withCloudIds } from "./edits";
import type { Generated } from "./generate";
import { ResidentProviders } from "./resident-providers";
import type { Command } from "./verdicts";

/** Saving the whole state after each step takes a time that grows with the square of the stack's size. */
const NO_CHECKPOINTS = { PULUMI_SKIP_CHECKPOINTS: "true" };

const errorsIn = ({ output }) => output.match(/^.*\n.*error: .*/gm)?.join("\n") ?? output.slice(-4000);

function accepted(run) {
  if (run.code !== 0) throw new Error(`The engine refuses what was generated:\n${errorsIn(run)}`);
  return run;
}

export class Trial {
  /** The resources in state before the edits are deployed. */
  state;
  readonly #providers = new ResidentProviders();
  #stack: TestStack;
  #cloud?: FakeCloud;
  #programs: { before; after };
  #restore: () => void;
  #earlierState: Buffer;

  constructor(readonly generated: Generated) {}

  async deploy() {
    const { circumstance, clusters, newProviders, tainted, drifted, tried } = this.generated;
    if (circumstance.noPlan === "backend") this.#cloud = await FakeCloud.start();
    const stack = (this.#stack = await TestStack.create({
      quickStart: true,
      passphrase: true,
      // With one step at a time, a second thread of the engine would only spin.
      env: { TESTBED_REGISTRAR: path.join(__dirname, "registrar.js"), GOMAXPROCS: "1" },
      ...(this.#cloud && { backend: this.#cloud, stackName: "acme/dev" }),
    }));
    await this.#providers.install(stack);

    const before = this.#listed(clusters.flatMap((cluster) => cluster.before));
    if (circumstance.atPrompt === "state") {
      // A colleague deploys the second half while `up` waits.
      accepted(
        await this.#deploy(this.#listed(clusters.slice(0, clusters.length / 2).flatMap(({ before }) => before))),
      );
      this.#earlierState = fs.readFileSync(this.#stateFile());
    }
    accepted(await this.#deploy(before));
    this.#programs = { before, after: this.#listed([...newProviders, ...clusters.flatMap(({ after }) => after)]) };
    // The update that fails leaves other clusters as they were, `protect` included, and a taint would replace them.
    const isTried = (key: string) => tried.some(({ edits }) => key in edits);
    for (const key of tainted.filter(isTried)) editState(stack, key, { taint: true });
    for (const [key, outputs] of drifted) stack.drift(key, outputs);
    if (circumstance.retries) await this.#failAnUpdate();
    for (const key of tainted.filter((key) => !isTried(key))) editState(stack, key, { taint: true });

    const [snapshot, exported] = [stack.snapshot(), await stack.export()];
    this.state = exported.deployment.resources;
    this.#restore = () => {
      stack.restore(snapshot);
      this.#cloud?.addStack(stack.project, "dev", exported);
    };
    if (this.#cloud) this.#cloud.refusesPreviewDuringUpdate = true;
  }

  /** What the edits do with no pack. */
  async withoutPack() {
    this.#restore();
    this.#stack.program(this.#programs.after);
    const run = this.#stack.up({ pack: false, args: this.#args(), env: NO_CHECKPOINTS });
    return accepted(await this.#withDeletes(run));
  }

  /** Without checkpoints, the export at the end of an update lags, and the pack cannot account for what was lost. */
  run(command: Command, config: object, { checkpoints, env: more }: { checkpoints: boolean; env?: NodeJS.ProcessEnv }) {
    const [stack, { before, after }] = [this.#stack, this.#programs];
    const { circumstance, isInline } = this.generated;
    const env = { ...(!checkpoints && NO_CHECKPOINTS), ...more };
    this.#restore();
    stack.program(after);
    // The first run of `preview` is its real one.
    if (circumstance.differs) stack.previewsDeclare(before, command === "preview" ? 1 : 0);
    if (isInline) {
      const calls = { preview: ["preview"], up: ["preview", "up"], "up --skip-preview": ["up"] }[command];
      return this.#withDeletes(stack.inline(calls, { config, env, options: this.#automationOptions() }));
    }
    const options = { config, env, args: this.#args(), typePassphrase: circumstance.noPlan === "passphrase" };
    if (command === "preview") return this.#withDeletes(stack.preview(options));
    return this.#withDeletes(stack.up({ ...options, ...(command === "up" && this.#beforePrompt()) }));
  }

  /** What `check` is given. */
  async savedPreview(): Promise<object> {
    this.#restore();
    const shown = ["--json", "--show-sames", "--show-replacement-steps"];
    return JSON.parse(
      (await this.#stack.program(this.#programs.after).pulumi(["preview", ...shown, ...this.#args()])).stdout,
    );
  }

  dispose() {
    this.#stack?.dispose();
    this.#providers.stop();
    this.#cloud?.stop();
  }

  /** Sets up what the preview of `up` is to see, and returns the options that bring the rest in at its prompt. */
  #beforePrompt() {
    const { atPrompt } = this.generated.circumstance;
    if (atPrompt === "state") {
      const laterState = fs.readFileSync(this.#stateFile());
      fs.writeFileSync(this.#stateFile(), this.#earlierState);
      return { atPrompt: () => fs.writeFileSync(this.#stateFile(), laterState) };
    }
    if (atPrompt !== "program") return { preview: true };
    this.#stack.program(this.#programs.before);
    return { atPrompt: () => this.#stack.program(this.#programs.after) };
  }

  #stateFile() {
    return path.join(this.#stack.stateDir, ".pulumi", "stacks", this.#stack.project, "dev.json");
  }

  #listed(specs) {
    return [...ANCHORS, ...withCloudIds(specs, this.#stack.store)];
  }

  #deploy(program) {
    return this.#stack.program(program).up({ pack: false, env: NO_CHECKPOINTS });
  }

  /** Deploys some clusters' edits in an update that fails, which leaves old copies in state or replaces half done. */
  async #failAnUpdate() {
    const { circumstance, clusters, tried, newProviders } = this.generated;
    const specs = clusters.flatMap((cluster) => (tried.includes(cluster) ? cluster.after : cluster.before));
    // It is created after all the others, and so fails just before the deletes would begin.
    const last = { name: "last", type: "gen:index:Plain" };
    const unlucky = circumstance.retries === "in a replace" ? tried.slice(-3).flatMap(({ after }) => after) : [];
    this.#providers.createFails.push(...[last, ...unlucky].map(({ name }) => name));
    const run = await this.#deploy(this.#listed([...newProviders, ...specs, last]));
    this.#providers.createFails.length = 0;
    if (!run.output.includes("the cloud refused")) throw new Error(`The update failed too soon:\n${errorsIn(run)}`);
  }

  /** Each flag with the URNs that it takes, or with `true`. */
  #flags(): [string, string[] | true][] {
    const { circumstance, flagged, selected } = this.generated;
    const urns = (keys: string[]) => keys.map((key) => this.#stack.urn(key));
    const valueOf = (flag: string) => (["--target", "--exclude"].includes(flag) ? urns(selected) : true);
    return [["--replace", urns(flagged)], ...(circumstance.flags ?? []).map((flag) => [flag, valueOf(flag)])];
  }

  #args() {
    return this.#flags().flatMap(([flag, urns]) => (urns === true ? flag : urns.flatMap((urn) => [flag, urn])));
  }

  #automationOptions() {
    const camelCase = (flag: string) => flag.slice(2).replace(/-(.)/, (_, letter) => letter.toUpperCase());
    return Object.fromEntries(this.#flags().map(([flag, value]) => [camelCase(flag), value]));
  }

  async #withDeletes(running: ReturnType<TestStack["up"]>) {
    this.#providers.destroyed.length = 0;
    return { ...(await running), destroyed: [...this.#providers.destroyed] };
  }
}
