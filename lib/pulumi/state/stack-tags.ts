import type { Tags } from "../../guard/selector";
import { isObject } from "../../properties/value";
import type { Config } from "../../settings/config";
import { capture } from "../host/child";
import type { Host } from "../host/host";

const MAX_BYTES = 2 ** 20;

/** Runs a Pulumi command, and gives its standard output if it succeeds. */
type Ask = (args: readonly string[]) => Promise<Buffer | string | undefined>;

/** Undefined if no selector asks for them, or if they cannot be read: an older self-managed backend keeps none. */
export async function stackTagsFor(config: Config, stack: string, ask: Ask): Promise<Tags | undefined> {
  if (!config.selectsByStackTags) return undefined;
  try {
    const output = await ask(["stack", "tag", "ls", "--json", "--non-interactive", `--stack=${stack}`]);
    // A stack with no tags has `null`.
    const tags: unknown = JSON.parse(output?.toString() ?? "") ?? {};
    return isObject(tags) ? (tags as Tags) : undefined;
  } catch {
    return undefined;
  }
}

export const stackTagsOn = ({ executable, launch, stackName }: Host, config: Config): Promise<Tags | undefined> =>
  stackTagsFor(config, stackName, async (args) => {
    const result = typeof launch === "string" ? undefined : await capture(executable, args, launch, MAX_BYTES);
    return result && "output" in result ? result.output : undefined;
  });
