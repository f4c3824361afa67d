// Finds or installs the real Pulumi CLI. As a script: `tsx test/testbed/install.ts [3.125|3.277]`.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { digest } from "../../lib/util/digest";

export interface Cli {
  command: string;
  minor: number;
  /** A whole PATH. The stand-ins come last, so that a real language host or launcher wins. */
  pathDirs: string[];
}

export const cacheDir = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "replace-guard");

const systemPath = (process.env.PATH ?? "").split(path.delimiter);
const FIRST_MINOR_WITH_POLICY_PROXY = 221;

export function findProgram(name: string, dirs = systemPath) {
  return dirs.map((dir) => path.join(dir, name)).find((file) => fs.existsSync(file));
}

function run(command: string, args: string[], cwd?: string) {
  execFileSync(command, args, { cwd, stdio: ["ignore", 2, 2] });
}

/** Returns the cache entry `name`. It is filled under another name, so nobody sees half of it. */
export function cached(name: string, fill: (staging: string, final: string) => void) {
  const final = path.join(cacheDir, name);
  if (fs.existsSync(final)) return final;
  const staging = `${final}.${process.pid}.partial`;
  fs.mkdirSync(cacheDir, { recursive: true });
  try {
    fill(staging, final);
    if (!fs.existsSync(final)) fs.renameSync(staging, final);
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
  return final;
}

/** Installs conda-forge packages, and returns the directory of their programs. */
export function conda(name: string, packages: string[]) {
  const prefix = cached(name, (staging, final) =>
    run("micromamba", ["create", "-qy", "-p", staging, "--relocate-prefix", final, "-c", "conda-forge", ...packages]),
  );
  return path.join(prefix, "bin");
}

interface GoModule {
  /** Runs `go` in a new, empty module. */
  go(...args: string[]): void;
  /** Copies `test/testbed/go/NAME` into the module, and returns its package path. */
  addSource(name: string): string;
  moduleDir: string;
  binDir: string;
}

/** Builds Go programs once, and returns the directory that holds them. */
export function goBuild(name: string, build: (module: GoModule) => void) {
  return cached(name, (binDir) => {
    const moduleDir = path.join(binDir, "module");
    fs.mkdirSync(moduleDir, { recursive: true });
    const go = (...args: string[]) => run("go", args, moduleDir);
    const addSource = (source: string) => {
      fs.cpSync(path.join(__dirname, "go", source), path.join(moduleDir, source), { recursive: true });
      return `./${source}`;
    };
    go("mod", "init", "testbed");
    build({ go, addSource, moduleDir, binDir });
    fs.rmSync(moduleDir, { recursive: true });
  });
}

function buildFromSource() {
  const cli = "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi";
  const setVersion = "-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=3.277.0";
  return goBuild("pulumi-3.277", ({ go, binDir }) => {
    go("get", "-tool", `${cli}@v3.277.0`);
    go("build", "-ldflags", setVersion, "-o", path.join(binDir, "pulumi"), cli);
  });
}

/** The cache's name for it changes with its source. */
function buildLanguageHost() {
  const source = path.join(__dirname, "go", "language-host");
  const texts = fs.readdirSync(source).map((file) => fs.readFileSync(path.join(source, file), "utf8"));
  return goBuild(`language-host-${digest(...texts).slice(0, 8)}`, ({ go, addSource, binDir }) => {
    go("get", "github.com/pulumi/pulumi/sdk/v3@v3.277.0");
    go("build", "-mod=mod", "-o", path.join(binDir, "pulumi-language-nodejs"), addSource("language-host"));
  });
}

async function locate(which?: string): Promise<string> {
  if (which === "3.125") return path.join(conda("pulumi-3.125", ["pulumi-core=3.125"]), "pulumi");
  if (which === "3.277") return path.join(buildFromSource(), "pulumi");
  if (which) throw new Error(`Cannot install Pulumi ${which}: choose 3.125 or 3.277.`);

  const installed = findProgram("pulumi");
  if (installed) return installed;
  if (findProgram("micromamba")) return locate("3.125");
  const { PulumiCommand } = await import("@pulumi/pulumi/automation/index.js");
  return (await PulumiCommand.install({ root: path.join(cacheDir, "pulumi-release") })).command;
}

async function describe(which?: string): Promise<Cli> {
  const command = await locate(which);
  const env = { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true", PULUMI_HOME: path.join(cacheDir, "home") };
  const minor = Number(execFileSync(command, ["version"], { env, encoding: "utf8" }).split(".")[1]);
  const dirs = [path.dirname(command), path.dirname(fs.realpathSync(command)), ...systemPath];
  if (minor >= FIRST_MINOR_WITH_POLICY_PROXY && !findProgram("pulumi-language-nodejs", dirs)) {
    dirs.push(buildLanguageHost());
  }
  return { command, minor, pathDirs: [...new Set([...dirs, path.join(__dirname, "bin")])] };
}

const clis = new Map<string | undefined, Promise<Cli>>();

export function ensureCli(which = process.env.TEST_PULUMI) {
  if (!clis.has(which)) clis.set(which, describe(which));
  return clis.get(which)!;
}

if (require.main === module) {
  void ensureCli(process.argv[2]).then(({ command }) => console.log(command));
}
