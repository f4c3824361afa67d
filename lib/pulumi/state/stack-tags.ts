import type { Tags } from "../../guard/selector";
import { isObject } from "../../properties/value";
import type { Config } from "../../settings/config";
import { Interrupted } from "../../util/interrupted";
import { runInBackground } from "../host/background";
import type { RunPulumi } from "../host/child";
import type { Host } from "../host/host";
import { parsePrinted } from "../json-file";

/** Undefined if no selector asks for them, or if they cannot be read: an older self-managed backend keeps none. */
export async function stackTagsFor(config: Config, stack: string, run: RunPulumi): Promise<Tags | undefined> {
  if (!config.selectsByStackTags) return undefined;
  try {
    const ended = await run(["stack", "tag", "ls", "--json", "--non-interactive", `--stack=${stack}`]);
    if (typeof ended === "string" || ended.code !== 0) return undefined;
    // A stack with no tags has `null`.
    const tags = parsePrinted(ended.output, "The stack's tags") ?? {};
    return isObject(tags) ? (tags as Tags) : undefined;
  } catch (error) {
    if (error instanceof Interrupted) throw error;
    return undefined;
  }
}

export async function stackTagsOn({ executable, launch, stackName }: Host, config: Config): Promise<Tags | undefined> {
  if (typeof launch === "string") return undefined;
  return stackTagsFor(config, stackName, (args) => runInBackground(executable, args, launch));
}
