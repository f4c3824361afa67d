// The engine matches the `exceptions` of a policy config against the resource that it is analyzing. An update's plan is
// judged at its first resource, long before the one that a finding is about, so the pack matches them itself.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Finding } from "../model/finding";
import { isList, isObject, type Value } from "../properties/value";
import { valuesOf } from "../pulumi/host/cli-flags";
import type { Host } from "../pulumi/host/host";
import { packForms } from "../pulumi/installation";
import { readConfigFile } from "../pulumi/json-file";
import { word } from "../wording/text";

/** Makes advisory a block that an exception covers. */
export type Exceptions = (finding: Finding) => Finding;

const holds = (list: Value | undefined, member: string | undefined) => isList(list) && list.includes(member ?? "");

export function exceptionsOf(host: Host): Exceptions | undefined {
  const config = ownConfig(host);
  if (!isObject(config) || config.version !== 2 || !isObject(config.exceptions)) return undefined;
  const exceptions = Object.entries(config.exceptions);
  return (finding) => {
    const covers = (match: Value) =>
      isObject(match) && holds(match.policies, finding.policy) && holds(match.targets, finding.urn);
    const [id] =
      exceptions.find(([, entry]) => isObject(entry) && isList(entry.match) && entry.match.some(covers)) ?? [];
    if (id === undefined || finding.level !== "mandatory") return finding;
    const note = `Not blocked: the exception ${word(id)} in the policy config covers it.`;
    const parts = finding.parts && { ...finding.parts, notes: [...finding.parts.notes, note] };
    const reason = `the exception ${word(id)} in the policy config`;
    return { ...finding, level: "advisory", reason, parts, message: `${finding.message}\n${note}` };
  };
}

/** The file that the command line gives this very pack. One that Pulumi Cloud requires has none. */
function ownConfig({ commandLine: { typed = [] }, cliEnvironment, launch }: Host): unknown {
  const files = valuesOf("policy-pack-config", typed, cliEnvironment);
  if (typeof launch === "string" || files.length === 0) return undefined;
  const ownPaths = [process.cwd(), packForms().file];
  try {
    const position = valuesOf("policy-pack", typed, cliEnvironment).findIndex((path) =>
      ownPaths.includes(realpathSync(resolve(launch.cwd, path))),
    );
    const file = files[position];
    return file ? readConfigFile(resolve(launch.cwd, file)) : undefined;
  } catch {
    // The engine has read the same file. If it has since gone, no exception applies.
    return undefined;
  }
}
