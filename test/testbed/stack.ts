// One Pulumi project and stack in a directory of its own, driven through the real CLI.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import yaml from "yaml";
import { FIRST_MINOR_WITH_FILE_PACKS } from "../../lib/pulumi/installation";
import { type Cli, cacheDir, ensureCli } from "./install";
import { killIfAlive, processesWith } from "./processes";
import { pythonWithSdk } from "./python";
import { providerThreadPort, quickPlugin } from "./provider/quick-plugin";
import { Store } from "./provider/store";
import { DEFAULT_VERSION, type ResourceSpec, packageOf, pluginOf, withVersion } from "./resources";
import { destroyedIn, readCalls, readEvents, readJsonLines } from "./results";
import { TERMINAL_ENV, answerPrompt, onTerminal } from "./terminal";
import { vaultEnv } from "./vault";

export { asset, concat, digest, ref, secret } from "./resources";

type Env = Record<string, string | undefined>;

interface StackOptions {
  script?: object;
  cli?: string;
  /** Merged over the default Pulumi.yaml. */
  projectYaml?: object;
  dirName?: string;
  stackName?: string;
  env?: Env;
  /** Starts processes faster than they start for users. On by default in tests, and off in benchmarks. */
  quickStart?: boolean;
  /** Keeps the secrets under a passphrase, which `quickStart` otherwise replaces with a quicker secrets provider. */
  passphrase?: boolean;
  /** A backend URL, or a server that knows its own environment. */
  backend?: string | { env: Env };
}

interface CommandOptions {
  env?: Env;
  cwd?: string;
  /** Runs the CLI on a terminal and types the passphrase at its prompt, so that no child can inherit it. Linux only. */
  typePassphrase?: boolean;
  /** Runs the CLI on a terminal, calls this while `up` waits at its prompt, and then answers yes. Linux only. */
  atPrompt?: () => void;
}

interface DeployOptions extends CommandOptions {
  pack?: boolean | string;
  config?: object;
  args?: string[];
}

interface InlineOptions extends Pick<DeployOptions, "pack" | "config" | "env"> {
  /** More options for each call. */
  options?: object;
  /** Runs a list of resources through the Python SDK, which has `preview` and `up` alone. */
  python?: boolean;
}

export const checkout = path.resolve(__dirname, "../..");

const PASSPHRASE = "testbed";
const MARKER = "TESTBED_STACK";
const TYPE_TOKEN = /["']([\w-]+:[\w/.-]+:[\w-]+)["']/g;
const BUILT_IN_PACKAGES = ["pulumi", "pulumi-nodejs"];
// Enough for npm to reach its registry. The developer's credentials and Pulumi settings stay out.
const INHERITED =
  /^(HOME|USER|LANG|\w+_proxy|npm_config_(registry|cache|userconfig)|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|SystemRoot|ComSpec|PATHEXT|USERPROFILE)$/i;

const QUICK_START = {
  // These processes live for a second. Threads that compile or collect garbage in the background cost more than they save.
  NODE_OPTIONS: `--v8-pool-size=1 --require ${JSON.stringify(path.join(__dirname, "code-cache.js"))}`,
  GOGC: "off",
  GOMEMLIMIT: "1GiB",
  TESTBED_CODE_CACHE: path.join(cacheDir, "code"),
  // Every Node process would parse these certificates as it starts. Only npm needs them, and it has a variable of its own.
  NODE_EXTRA_CA_CERTS: undefined,
  npm_config_cafile: process.env.NODE_EXTRA_CA_CERTS,
};

export class TestStack {
  readonly root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-")));
  readonly home = this.#makeDir("home");
  readonly tmp = this.#makeDir("tmp");
  readonly stateDir = this.#makeDir("state");
  /** The fake cloud behind the scripted provider. */
  readonly store = new Store(this.#makeDir("store"));
  readonly dir: string;
  readonly name: string;
  readonly project: string;
  readonly env: Env;
  readonly cli: Cli;
  readonly #scriptFile = path.join(this.root, "script.json");
  readonly #callsFile = path.join(this.root, "calls.jsonl");
  readonly #runsFile = path.join(this.root, "program-runs.jsonl");
  readonly #specs = new Map<string, ResourceSpec>();
  /** The port of the thread that serves the providers, unless each is a Node process. */
  readonly #providerThread?: number;
  #fileCount = 0;

  static async create(options: StackOptions = {}) {
    const { quickStart = "describe" in globalThis, passphrase, backend } = options;
    const usesVault = quickStart && !passphrase && !backend;
    const env = { ...(usesVault && (await vaultEnv())), ...options.env };
    const providerThread = quickStart && process.platform !== "win32" ? await providerThreadPort() : undefined;
    const stack = new TestStack(await ensureCli(options.cli), { ...options, quickStart, env }, providerThread);
    await stack.#mustRun(["stack", "init", stack.name, ...(usesVault ? ["--secrets-provider=hashivault://key"] : [])]);
    return stack;
  }

  private constructor(cli: Cli, options: StackOptions, providerThread?: number) {
    const { script = {}, projectYaml, dirName, stackName, env, backend, quickStart } = options;
    const project = { name: "shop", runtime: { name: "nodejs", options: { typescript: false } }, ...projectYaml };
    this.cli = cli;
    this.#providerThread = providerThread;
    this.name = stackName ?? "dev";
    this.project = project.name;
    this.dir = this.#makeDir(dirName ?? "project");
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      [MARKER]: this.root,
      PATH: cli.pathDirs.join(path.delimiter),
      TESTBED_PROGRAM_PRELOAD: path.join(__dirname, "plain-errors.js"),
      TMPDIR: this.tmp,
      PULUMI_HOME: this.home,
      PULUMI_CONFIG_PASSPHRASE: PASSPHRASE,
      PULUMI_DEBUG_COMMANDS: "true",
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS: "true",
      ...(typeof backend === "object" ? backend.env : { PULUMI_BACKEND_URL: backend ?? `file://${this.stateDir}` }),
      ...(process.platform === "win32" && { REPLACE_GUARD_PROJECT_DIR: this.dir, TEMP: this.tmp }),
      ...(quickStart && QUICK_START),
      ...env,
    };
    fs.symlinkSync(path.join(checkout, "node_modules"), path.join(this.dir, "node_modules"), "junction");
    this.write("Pulumi.yaml", yaml.stringify(project));
    this.write("package.json", JSON.stringify({ name: this.project }));
    this.script(script);
    this.program([]);
  }

  /** Writes a file in the project, and returns its path. */
  write(name: string, text: string) {
    const file = path.resolve(this.dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    return file;
  }

  /** Sets the program: a list of resources, or the text of index.js. */
  program(program: ResourceSpec[] | string) {
    fs.rmSync(path.join(this.dir, "previews.json"), { force: true });
    if (typeof program === "string") {
      this.write("index.js", program);
      for (const [, type] of program.matchAll(TYPE_TOKEN)) this.installProvider(packageOf(type));
      return this;
    }
    this.write("index.js", fs.readFileSync(path.join(__dirname, "program.js"), "utf8"));
    this.write("resources.json", JSON.stringify(program.map(withVersion)));
    for (const spec of program) {
      this.#specs.set(spec.key ?? spec.name, spec);
      const plugin = pluginOf(spec);
      if (plugin) this.installProvider(plugin.name, plugin.version);
    }
    return this;
  }

  /** Makes the program differ between its runs: once `afterRuns` more have begun, a preview declares this list. */
  previewsDeclare(specs: ResourceSpec[], afterRuns = 0) {
    const afterRun = this.programRuns().length + afterRuns;
    this.write("previews.json", JSON.stringify({ afterRun, specs: specs.map(withVersion) }));
    return this;
  }

  /** Sets how the scripted provider behaves from the next run on. */
  script(script: object) {
    fs.writeFileSync(this.#scriptFile, JSON.stringify(script));
    return this;
  }

  /** Installs the scripted provider as a plugin, and returns the plugin's directory. */
  installProvider(name: string, version = DEFAULT_VERSION, dir = this.#pluginDir(name, version)) {
    const file = path.join(dir, `pulumi-resource-${name}`);
    const isTaken = [file, path.join(dir, "PulumiPlugin.yaml")].some((entry) => fs.existsSync(entry));
    if (isTaken || BUILT_IN_PACKAGES.includes(name)) return dir;
    const files = { scriptFile: this.#scriptFile, callsFile: this.#callsFile, storeDir: this.store.dir };
    const [main, settings] = [path.join(__dirname, "provider"), { plugin: { name, version }, ...files }];
    const source = `#!/usr/bin/env node\nrequire(${JSON.stringify(main)}).runAsPlugin(${JSON.stringify(settings)});\n`;
    const inNode = this.write(path.join(dir, "provider.js"), source);
    this.write(file, this.#providerThread ? quickPlugin(this.#providerThread, settings, inNode) : source);
    fs.chmodSync(file, 0o755);
    if (process.platform === "win32") this.write(`${file}.cmd`, '@node "%~dpn0" %*\r\n');
    return dir;
  }

  /** The URN of a resource in this program or an earlier one, or of any name given its qualified type. */
  urn(key: string, type = this.#qualifiedType(key)) {
    return `urn:pulumi:${this.name.split("/").at(-1)}::${this.project}::${type}::${this.#specs.get(key)?.name ?? key}`;
  }

  /** Changes a resource's outputs in the fake cloud, behind Pulumi's back. */
  drift(name: string, outputs: object) {
    for (const record of this.#records(name)) this.store.put({ ...record, outputs: { ...record.outputs, ...outputs } });
  }

  /** Removes a resource from the fake cloud, behind Pulumi's back. */
  vanish(name: string) {
    for (const record of this.#records(name)) this.store.remove(record);
  }

  /** Every provider call so far, those of a run in progress included. */
  calls() {
    return readCalls(this.#callsFile);
  }

  /** The phase of each run so far of a program that was given as a list. */
  programRuns(): ("preview" | "update")[] {
    return readJsonLines(this.#runsFile);
  }

  /** Runs the CLI. The promise carries the process as `child`, for tests that interrupt it. */
  pulumi(args: string[], options: CommandOptions = {}) {
    return this.#runCli(args, options, this.#newPath("events"));
  }

  preview(options: DeployOptions = {}) {
    return this.#deploy(["preview"], options);
  }

  up(options: DeployOptions & { preview?: boolean } = {}) {
    if (options.atPrompt) return this.#deploy(["up"], options);
    return this.#deploy(["up", "--yes", ...(options.preview ? [] : ["--skip-preview"])], options);
  }

  /**
   * Runs the program inline, in an Automation API application of its own. `calls` names methods of its `Stack`, or
   * helpers of replace-guard/automation, such as `["preview", "up"]` or `["guardedUp"]`.
   */
  inline(calls: string[], { pack = true, config, env, options, python }: InlineOptions = {}) {
    const [eventLog, cwd] = [this.#newPath("events"), this.#makeDir("application")];
    copy(this.#configFile(), path.join(cwd, path.basename(this.#configFile())));
    const policy = {
      policyPacks: pack ? [pack === true ? defaultPack(this.cli) : pack] : undefined,
      policyPackConfigs: config && [this.#policyConfigFile(config)],
    };
    const project = { projectDir: this.dir, projectName: this.project, stackName: this.name };
    const task = JSON.stringify({ calls, ...project, options: { ...policy, ...options }, eventLog });
    const application = python ? [pythonWithSdk(), "inline.py"] : [process.execPath, "inline.js"];
    const command = [application[0], path.join(__dirname, application[1]), this.write(this.#newPath("task"), task)];
    return this.#run(command, { env, cwd }, eventLog);
  }

  /** Runs this checkout's `replace-guard` command. */
  replaceGuard(args: string[], options: CommandOptions = {}) {
    const main = path.join(checkout, "dist/lib/cli/main.js");
    return this.#run([process.execPath, main, ...args], options, this.#newPath("events"));
  }

  /** The parsed `stack export`. */
  async export(...args: string[]) {
    return JSON.parse((await this.#mustRun(["stack", "export", ...args])).stdout);
  }

  /** Saves the file backend's state, the stack's config and the fake cloud, for `restore`. */
  snapshot() {
    const snapshot = this.#newPath("snapshot");
    for (const part of this.#mutableParts()) copy(part, path.join(snapshot, path.basename(part)));
    return snapshot;
  }

  restore(snapshot: string) {
    for (const part of this.#mutableParts()) copy(path.join(snapshot, path.basename(part)), part);
    return this;
  }

  /** Processes started under this stack that are still alive after a short wait. */
  async leftovers(waitMs = 10_000) {
    const deadline = Date.now() + waitMs;
    while (processesWith(MARKER, this.root).length > 0 && Date.now() < deadline) await sleep(50);
    return processesWith(MARKER, this.root);
  }

  dispose() {
    for (const { pid } of processesWith(MARKER, this.root)) killIfAlive(pid);
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  #deploy(command: string[], { pack = true, config, args = [], ...options }: DeployOptions) {
    const eventLog = this.#newPath("events");
    const flags = ["--event-log", eventLog];
    if (pack) flags.push("--policy-pack", pack === true ? defaultPack(this.cli) : pack);
    if (config) flags.push("--policy-pack-config", this.#policyConfigFile(config));
    return this.#runCli([...command, ...flags, ...args], options, eventLog);
  }

  #runCli(args: string[], options: CommandOptions, eventLog: string) {
    const command = [this.cli.command, "--color=never", ...args];
    const { typePassphrase, atPrompt } = options;
    if (!needsTerminal(options)) return this.#run(command.toSpliced(1, 0, "--non-interactive"), options, eventLog);
    const env = { ...options.env, ...TERMINAL_ENV, ...(typePassphrase && { PULUMI_CONFIG_PASSPHRASE: undefined }) };
    const run = this.#run(onTerminal(command), { ...options, env }, eventLog);
    if (typePassphrase) answerPrompt(run.child, "Enter your passphrase", PASSPHRASE);
    if (atPrompt) answerPrompt(run.child, "Do you want to perform this update?", "yes", atPrompt);
    return run;
  }

  #run([command, ...args]: string[], options: CommandOptions, eventLog: string) {
    const { env, cwd = this.dir } = options;
    const [startedAt, earlierCalls] = [Date.now(), this.calls().length];
    const earlierRuns = this.programRuns().length;
    const child = spawn(command, args, { cwd, env: { ...this.env, ...env } });
    if (!needsTerminal(options)) child.stdin.end();
    const text = { output: "", stdout: "" };
    child.stdout.setEncoding("utf8").on("data", (data) => (text.stdout += data));
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (data) => (text.output += data));
    }
    const result = once(child, "close").then(([code]) => ({
      code,
      ...text,
      ...readEvents(eventLog),
      calls: this.calls().slice(earlierCalls),
      destroyed: destroyedIn(this.calls().slice(earlierCalls)),
      programRuns: this.programRuns().slice(earlierRuns),
      ms: Date.now() - startedAt,
    }));
    return Object.assign(result, { child });
  }

  async #mustRun(args: string[]) {
    const result = await this.pulumi(args);
    if (result.code !== 0) throw new Error(`pulumi ${args.join(" ")} failed:\n${result.output}`);
    return result;
  }

  #qualifiedType(key: string): string {
    const spec = this.#specs.get(key);
    if (!spec) throw new Error(`No program has listed ${key}.`);
    return spec.parent ? `${this.#qualifiedType(spec.parent)}$${spec.type}` : spec.type;
  }

  #records(name: string) {
    const records = this.store.all().filter((record) => record.name === name);
    if (records.length === 0) throw new Error(`The fake cloud holds no ${name}.`);
    return records;
  }

  #mutableParts() {
    return [this.stateDir, this.store.dir, this.#configFile()];
  }

  #configFile() {
    return path.join(this.dir, `Pulumi.${this.name.split("/").at(-1)}.yaml`);
  }

  #policyConfigFile(config: object) {
    return this.write(this.#newPath("config.json"), JSON.stringify(config));
  }

  #pluginDir(name: string, version: string) {
    return path.join(this.home, "plugins", `resource-${name}-v${version}`);
  }

  #newPath(name: string) {
    return path.join(this.root, `${++this.#fileCount}-${name}`);
  }

  #makeDir(name: string) {
    fs.mkdirSync(path.join(this.root, name), { recursive: true });
    return path.join(this.root, name);
  }
}

const needsTerminal = ({ typePassphrase, atPrompt }: CommandOptions) => Boolean(typePassphrase || atPrompt);

/** TEST_PACK=file runs the tests on the one-file pack, where the CLI can start it. */
function defaultPack({ minor }: Cli) {
  const { TEST_PACK = "directory" } = process.env;
  if (!["file", "directory"].includes(TEST_PACK)) throw new Error("TEST_PACK must be file or directory.");
  const isFile = TEST_PACK === "file" && minor >= FIRST_MINOR_WITH_FILE_PACKS;
  return isFile ? path.join(checkout, "dist", "replace-guard") : checkout;
}

function copy(from: string, to: string) {
  fs.rmSync(to, { recursive: true, force: true });
  if (fs.existsSync(from)) fs.cpSync(from, to, { recursive: true });
}
