import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { decode } from "whatwg-encoding";
import type { DeployedStack } from "../../pulumi/guarded/deployed-stack";
import { findProject, stackConfigDirectory } from "../../pulumi/host/project";
import { valueOf, type Invocation } from "../invocation";
import { askingIn } from "../open-stack";
import { withConfigEdit, type ConfigEdit } from "./config-text";

/** As the SDK's `DetectProjectStackPath` finds it, for a project that is written in YAML. */
function configFileOf(invocation: Invocation, { identity }: DeployedStack): string | undefined {
  const named = valueOf(invocation, "config-file");
  if (named !== undefined) return resolve(invocation.directory, named);
  const root = findProject(invocation.directory)?.root;
  if (root === undefined) return undefined;
  const extension = ["yaml", "yml"].find((ending) => existsSync(join(root, `Pulumi.${ending}`)));
  return extension && join(stackConfigDirectory(root), `Pulumi.${identity.stack}.${extension}`);
}

/** Tells the keys of the stack's own config from those of `Pulumi.yaml` or an ESC environment, which no edit here removes. */
export function isInStackConfig(invocation: Invocation, deployed: DeployedStack): (key: string) => boolean {
  const file = configFileOf(invocation, deployed);
  if (file === undefined || !existsSync(file)) return () => true;
  const text = decode(readFileSync(file), "UTF-8");
  return (key) => text.includes(key);
}

function editInPlace(file: string, edit: ConfigEdit): boolean {
  try {
    const bytes = readFileSync(file);
    const text = isUtf8(bytes) && !file.endsWith(".json") ? withConfigEdit(bytes.toString(), edit) : undefined;
    if (text !== undefined) writeFileSync(file, text);
    return text !== undefined;
  } catch {
    return false;
  }
}

/** Pulumi makes the change where the config is not a plain YAML file, as when Pulumi Cloud holds it. */
export async function writeConfig(invocation: Invocation, deployed: DeployedStack, edit: ConfigEdit): Promise<void> {
  const file = configFileOf(invocation, deployed);
  if (file !== undefined && editInPlace(file, edit)) return;
  const named = valueOf(invocation, "config-file");
  const target = [`--stack=${deployed.name}`, ...(named === undefined ? [] : [`--config-file=${named}`])];
  const ask = askingIn(invocation);
  // One by one, because `set-all` splits at a `=` in the key.
  for (const [key, value] of edit.set) await ask(["config", "set", ...target, "--plaintext", "--", key, value]);
  if (edit.remove.length > 0) await ask(["config", "rm-all", ...target, "--", ...edit.remove]);
}
