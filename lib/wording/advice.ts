import {
  isCosmeticCause,
  isOrderCause,
  pathOf,
  rootOf,
  type Cause,
  type Mismatch,
  type Moved,
  type Replace,
  type StackReference,
} from "../model/change";
import { isProviderType, packageOf } from "../model/urn";
import { isCosmetic } from "../properties/edits";
import { ignoreChangesCode, optionName, type Language } from "./code";
import type { Fix } from "./message";
import { howToReorder } from "./order";
import { listed, pathText, shellWord, word } from "./text";

const FIX: Record<Exclude<Mismatch, "upgrade">, (path: string) => string> = {
  "missing-output": (path) =>
    `make the provider's diff skip ${path} while the old outputs lack it, and return it from create and update`,
  drift: (path) => `put ${path} back in the cloud, or give the program the cloud's value`,
  import: (path) => `give ${path} the value that the imported resource has`,
  filled: (path) => `set ${path} to the value that the cloud chose`,
  changed: (path) => `give ${path} the value that the cloud holds`,
  unexplained: (path) => `find out why the provider sees a change in ${path}; a preview with --diff shows both values`,
};

function forcedFixes(of: string, language: Language): Record<Extract<Cause, { kind: "forced" }>["by"], string> {
  return {
    component: `put the alias${of} on the resource inside the component`,
    import: `remove the ${optionName("import", language)} option${of}, or give it the id exactly as state has it`,
    trigger: `give the ${optionName("replacementTrigger", language)}${of} the value that it had`,
    option: `undo the change to the options${of || " of the resource"}`,
    taint: `clear the taint${of} with pulumi state untaint`,
    flag: `leave out the --replace${of}`,
  };
}

/** Whether the cause is the provider's version itself. */
function isNewVersion(cause: Cause, { old, deployedVersion }: Replace): boolean {
  const paths = cause.kind === "provider" ? cause.paths : isProviderType(old.type) ? [pathOf(cause) ?? []] : [];
  return deployedVersion !== undefined && paths.length > 0 && paths.every(([key]) => key === "version");
}

/** `of` is empty, or names the root of a chain, as in " of db-subnets". */
function pinText({ old, deployedVersion }: Replace, of: string): string {
  const version = deployedVersion === undefined ? "" : `${word(packageOf(old.type))} ${word(deployedVersion)}, `;
  return `pin the provider${isProviderType(old.type) ? "" : of} to ${version}the version that deployed it`;
}

function referenceFix(path: string, { name, output }: StackReference): string {
  const what = output === undefined ? "the output" : `the output ${word(output)}`;
  return `give ${path} its deployed value, or restore ${what} in the stack that ${word(name)} reads`;
}

function fix(cause: Cause, root: Replace, of: string, language: Language): string {
  const path = pathText(pathOf(cause) ?? []) + of;
  switch (cause.kind) {
    case "input":
      if (cause.through) return referenceFix(path, cause.through);
      if (isNewVersion(cause, root)) return pinText(root, of);
      if (cause.edit === "order") return `restore the deployed order of ${path}`;
      if (cause.edit === "secretness") return `make ${path} secret or plain, as it is in state`;
      return isCosmetic(cause.edit) ? `spell ${path} as it was deployed` : `undo the change to ${path}`;
    case "unchanged":
      if (cause.why === "upgrade") return pinText(root, of);
      if (cause.why === "missing-output") return FIX[cause.why](path);
      if (cause.held === "order") return `list ${path} in the cloud's order`;
      return isCosmetic(cause.held) ? `spell ${path} as the cloud does` : FIX[cause.why](path);
    case "forced":
      return forcedFixes(of, language)[cause.by];
    case "provider":
      if (isNewVersion(cause, root)) return pinText(root, of);
      return `go back to the provider${root.deployedVersion ? ` (version ${word(root.deployedVersion)})` : ""} and config${of} that it had`;
    case "edge":
    case "upstream":
      return `keep ${path} from changing`;
  }
}

/** The way to avoid a replace, given at the root of its chain. */
export function waysToKeep(change: Replace, { language, stack }: { language: Language; stack: string }): Fix[] {
  const { root } = rootOf(change);
  const whose = root === change ? "its" : `${word(root.next.name)}'s`;
  const reorders =
    root.op === "replace"
      ? root.causes
          .filter(isOrderCause)
          .slice(0, 3)
          .map((cause) => howToReorder(root, cause, stack, whose))
      : [];
  return [{ aim: "keep", text: keepText(change, language) }, ...reorders];
}

/**
 * An input can differ from state with no edit: a provider's new version may fill it in another way, and an import or a
 * refresh writes the cloud's value there. State shows only that something has written to a resource since its creation.
 */
export function ifNotEdited(change: Moved): string[] {
  const { root } = change.op === "replace" ? rootOf(change) : { root: change };
  if (root.op === "create") return [];
  const looksEdited = (cause: Cause) =>
    cause.kind === "input" && !cause.through && (cause.edit === "value" || cause.edit === "order");
  if (!root.causes.some(looksEdited) || isProviderType(root.old.type)) return [];
  if (root.op === "replace" && root.deployedVersion)
    return [`If nothing was edited, ${pinText(root, root === change ? "" : ` of ${word(root.next.name)}`)}.`];
  const { imported, created, modified = created } = root.old;
  const writers = [...(imported ? ["an import"] : []), ...(modified === created ? [] : ["a refresh"])];
  return writers.length > 0
    ? [`If ${writers.join(" or ")} changed the value in state, give the program that one.`]
    : [];
}

/** Flags and not a whole command, so that the run keeps its stack, its config and its policy packs. */
export function howToShipTheRest(excludes: readonly string[]): string[] {
  const flags = excludes.flatMap((urn) => shellWord(urn) ?? []).map((urn) => `--exclude ${urn}`);
  return flags.length < excludes.length ? [] : [`To ship the rest meanwhile, run again with: ${flags.join(" ")}`];
}

/** For a resource that is gone from the cloud. `it` stands for it. */
export const howToRestore = (it: string, language: Language): string =>
  `restore ${it} in the cloud, and give it the ${optionName("import", language)} option with the restored id.`;

function keepText(change: Replace, language: Language): string {
  const { root } = rootOf(change);
  const name = word(root.next.name);
  if (root.op === "create" && root.vanished) return howToRestore(name, language);
  if (root.op === "create")
    return `go on using the resource that ${name} stands in for, with an alias if it was renamed.`;
  if (root.op === "update" || root.causes.length === 0) return `undo the change to ${name}.`;

  const meant = root.causes.filter((cause) => !isCosmeticCause(cause));
  const causes = meant.length > 0 ? meant : root.causes;
  const isEdit = (cause: Cause) =>
    cause.kind === "input" && cause.edit === "value" && !cause.through && !isNewVersion(cause, root);
  if (root !== change && causes.every(isEdit)) return `undo the change to ${name}.`;

  const fixes = listed(
    [...new Set(causes.map((cause) => fix(cause, root, root === change ? "" : ` of ${name}`, language)))],
    3,
  );
  const target = root === change ? "its options" : `the options of ${name}`;
  return `${fixes}${root.keptBy ? `, or add to ${target}: ${ignoreChangesCode(root.keptBy, language)}` : "."}`;
}
