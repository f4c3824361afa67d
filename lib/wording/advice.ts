import {
  isCosmeticCause,
  isOrderCause,
  pathOf,
  rootOf,
  type Cause,
  type Mismatch,
  type Moved,
  type Replace,
} from "../model/change";
import { isCosmetic } from "../properties/edits";
import { ignoreChangesCode, optionName, type Language } from "./code";
import type { Fix } from "./message";
import { howToReorder } from "./order";
import { listed, pathText, word } from "./text";

const FIX: Record<Mismatch, (path: string) => string> = {
  "missing-output": (path) =>
    `make the provider's diff skip ${path} while the old outputs lack it, and return it from create and update`,
  drift: (path) => `put ${path} back in the cloud, or give the program the cloud's value`,
  upgrade: () => "pin the provider to the version that deployed it",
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

function fix(cause: Cause, of: string, language: Language): string {
  const path = pathText(pathOf(cause) ?? []) + of;
  switch (cause.kind) {
    case "input":
      if (cause.edit === "order") return `restore the deployed order of ${path}`;
      if (cause.edit === "secretness") return `make ${path} secret or plain, as it is in state`;
      return isCosmetic(cause.edit) ? `spell ${path} as it was deployed` : `undo the change to ${path}`;
    case "unchanged":
      if (cause.why === "missing-output" || cause.why === "upgrade") return FIX[cause.why](path);
      if (cause.held === "order") return `list ${path} in the cloud's order`;
      return isCosmetic(cause.held) ? `spell ${path} as the cloud does` : FIX[cause.why](path);
    case "forced":
      return forcedFixes(of, language)[cause.by];
    case "provider":
      return `go back to the provider and config${of} that it had`;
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

/** State does not record what last wrote an input, so a difference from it need not come from an edit. */
export function ifNotEdited(change: Moved): string[] {
  const { root } = change.op === "replace" ? rootOf(change) : { root: change };
  const edits = root.op === "create" ? [] : root.causes.flatMap((cause) => (cause.kind === "input" ? cause.edit : []));
  if (!edits.includes("value") && !edits.includes("order")) return [];
  return [
    "If nothing was edited, a refresh or an import may have changed the value in Pulumi's state. " +
      "Give the program that value: a preview with --diff shows both.",
  ];
}

function keepText(change: Replace, language: Language): string {
  const { root } = rootOf(change);
  const name = word(root.next.name);
  if (root.op === "create")
    return `go on using the resource that ${name} stands in for, with an alias if it was renamed.`;
  if (root.op === "update" || root.causes.length === 0) return `undo the change to ${name}.`;

  const meant = root.causes.filter((cause) => !isCosmeticCause(cause));
  const causes = meant.length > 0 ? meant : root.causes;
  const isEdit = (cause: Cause) => cause.kind === "input" && cause.edit === "value";
  if (root !== change && causes.every(isEdit)) return `undo the change to ${name}.`;

  const fixes = listed(
    [...new Set(causes.map((cause) => fix(cause, root === change ? "" : ` of ${name}`, language)))],
    3,
  );
  const target = root === change ? "its options" : `the options of ${name}`;
  return `${fixes}${root.keptBy ? `, or add to ${target}: ${ignoreChangesCode(root.keptBy, language)}` : "."}`;
}
