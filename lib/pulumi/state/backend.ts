// Reaches any stack of the backend that the CLI is logged in to, with no checkout of its project.
import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import { InputError } from "../../util/input-error";
import type { StateFailure } from "../../model/oracle";
import type { State } from "../../model/state";
import type { Tags } from "../../guard/selector";
import type { Config } from "../../settings/config";
import { runInBackground } from "../host/background";
import { checkPulumiStarted } from "../host/child";
import { childEnvironment } from "../host/environment";
import { parsePrinted } from "../json-file";
import { exportStack } from "./export";
import { stackTagsFor } from "./stack-tags";

/** Listing reads every stack of a self-managed backend, so it gets longer than one export does. */
const LISTING_TIMEOUT_MS = 30 * 60 * 1000;

async function run(args: readonly string[], timeoutMs?: number) {
  // The environment has no PULUMI_OPTION_SHOW_SECRETS, so nothing is decrypted.
  const launch = { cwd: process.cwd(), env: childEnvironment() };
  const ended = await runInBackground("pulumi", args, launch, { timeoutMs });
  if (typeof ended !== "string") checkPulumiStarted(ended);
  return ended;
}

export async function stateOf(name: string): Promise<State | StateFailure | "not-found"> {
  const exported = await exportStack(run, [`--stack=${name}`]);
  return typeof exported === "string" ? exported : exported.state;
}

export const tagsOfStack = (name: string, config: Config): Promise<Tags | undefined> => stackTagsFor(config, name, run);

async function jsonOf(args: readonly string[], timeoutMs?: number): Promise<unknown> {
  const ended = await run([...args, "--json", "--non-interactive"], timeoutMs);
  return typeof ended === "string" || ended.code !== 0 ? undefined : parsePrinted(ended.output, "The output of Pulumi");
}

/** The full name of every stack. */
export async function listStacks(): Promise<string[]> {
  const listed = await jsonOf(["stack", "ls", "--all", "--fully-qualify-stack-names"], LISTING_TIMEOUT_MS);
  if (Array.isArray(listed)) return (listed as { name: string }[]).map(({ name }) => name);

  // One damaged state file fails the whole listing of a self-managed backend. A directory can be listed without it.
  const { url = "" } = ((await jsonOf(["whoami"])) ?? {}) as { url?: string };
  const found = url.startsWith("file://") ? stacksInDirectory(url) : [];
  if (found.length > 0) return found;
  throw new InputError(
    "Pulumi cannot list the stacks. Run pulumi stack ls --all to see why, or name each stack with --stack.",
  );
}

/** The full names of the stacks of the project in which `ask` runs Pulumi. */
export async function stacksOfProject(ask: (args: readonly string[]) => Promise<string>): Promise<string[]> {
  const output = await ask(["stack", "ls", "--fully-qualify-stack-names", "--json", "--non-interactive"]);
  return (parsePrinted(output, "The list of stacks") as { name: string }[]).map(({ name }) => name);
}

/** State lies in `.pulumi/stacks/PROJECT/STACK.json`, or in the oldest layout in `.pulumi/stacks/STACK.json`. */
function stacksInDirectory(url: string): string[] {
  const root = url.replace(/^file:\/\/|\?.*$/g, "").replace(/^~/, homedir());
  try {
    const files = readdirSync(join(root, ".pulumi", "stacks"), { recursive: true, encoding: "utf8" });
    const names = files.flatMap((file) => /^(.+)\.json(?:\.gz|\.zst)?$/.exec(file)?.[1]?.replace(sep, "/") ?? []);
    return [...new Set(names)].map((name) => (name.includes("/") ? `organization/${name}` : name));
  } catch {
    return [];
  }
}
