import {
  isCosmeticCause,
  lineage,
  rootOf,
  type Cause,
  type Mismatch,
  type Moved,
  type Replace,
  type Source,
  type StackReference,
} from "../model/change";
import { isCosmetic, type CosmeticKind, type EditKind } from "../properties/edits";
import type { Path } from "../properties/path";
import { optionName, type Language, type Option } from "./code";
import { listed, pathText, word } from "./text";

const ASPECT: Record<CosmeticKind, string> = {
  case: "case",
  whitespace: "whitespace",
  json: "JSON formatting",
  secretness: "secretness",
};

function editText(path: string, edit: EditKind): string {
  if (isCosmetic(edit)) return `only the ${ASPECT[edit]} of ${path} differs`;
  if (edit === "order") return `${path} has the same members in a new order`;
  return edit === "unknown" ? `${path} is unknown in this preview` : `${path} changes`;
}

/** A plan lists dependencies by whole inputs. So without an output to go by, only the whole input is said to read it. */
function referenceText(path: Path, { name, output }: StackReference): string {
  const reference = `the stack reference ${word(name)}`;
  if (output !== undefined) return `it comes from the output ${word(output)} of ${reference}`;
  return `${path.length > 1 ? pathText(path.slice(0, 1)) : "it"} depends on ${reference}`;
}

const MISMATCH: Record<Mismatch, string> = {
  "missing-output": "the resource's outputs lack it, so its diff sees a change on every run",
  drift: "it drifted: the cloud now holds another value",
  upgrade: "the provider upgrade sees a change in it",
  import: "the imported resource holds another value",
  filled: "the cloud filled in a value that the program does not set",
  changed: "the cloud holds another value",
  unexplained: "the provider reports a change in it",
};

function mismatchText({ path, why, held }: Extract<Cause, { kind: "unchanged" }>): string {
  const plain = why === "missing-output" || why === "upgrade";
  let but = MISMATCH[why];
  if (!plain && held === "order") but = "the cloud holds its members in another order";
  else if (!plain && isCosmetic(held)) but = `only its ${ASPECT[held]} differs from what the cloud holds`;
  return `${pathText(path)} is unchanged in the program, but ${but}`;
}

function forcedText({ by, unknown }: Extract<Cause, { kind: "forced" }>, language: Language): string {
  const option = (name: Option) => optionName(name, language);
  const changedOptions = `a changed ${option("replacementTrigger")} or ${option("import")} option`;
  return {
    taint: "it is tainted: pulumi state taint has marked it for replacement",
    flag: "the command line asks for it with --replace",
    component: "a component takes over its URN, through an alias or the same type and name",
    import: `its ${option("import")} option names another id than the one in state, so Pulumi imports that and deletes this one`,
    trigger: `its ${option("replacementTrigger")} ${unknown ? "is unknown in the preview, and Pulumi takes that for a change" : "changes"}`,
    option: `Pulumi plans it and names no property, as it does for ${changedOptions}`,
  }[by];
}

const VERB: Record<Source["op"], string> = { create: "is new", update: "is updated in place", replace: "is replaced" };

function verbOf(source: Source): string {
  if (source.op === "create" && source.vanished) return "is gone from the cloud and is created anew";
  return source.op === "replace" && !source.sure ? "may be replaced" : VERB[source.op];
}

const mayBeKept = (source: Source) => source.op === "update" || (source.op === "replace" && !source.sure);

function causeText(cause: Cause, language: Language): string {
  switch (cause.kind) {
    case "input":
      return `${editText(pathText(cause.path), cause.edit)}${cause.through ? `, and ${referenceText(cause.path, cause.through)}` : ""}`;
    case "unchanged":
      return mismatchText(cause);
    case "forced":
      return forcedText(cause, language);
    case "edge":
      return `${cause.edge === "provider" ? "its provider" : `it has the option ${optionName(cause.edge, language)}, and`} ${sourceText(cause.source, language)}`;
    case "provider": {
      const config = listed(cause.paths.map(pathText));
      if (cause.why === "switch")
        return `it moves to the provider ${word(cause.name)}, which this version of Pulumi treats as a replace`;
      if (cause.why === "reconfigured") return `the config of its provider ${word(cause.name)} changes`;
      if (cause.why === "unknown")
        return `the config of its provider ${word(cause.name)} is unknown in this preview (${config})`;
      return `its provider is now ${word(cause.name)}, with another ${config || "config"}`;
    }
    case "upstream": {
      const path = pathText(cause.path);
      if (!cause.source) return `${path} is unknown in this preview: it comes from a read or an apply`;
      const verb =
        cause.unknown && (mayBeKept(cause.source) || cause.mayStay) ? "is unknown in this preview" : "changes";
      return `its input ${path} ${verb}, because ${sourceText(cause.source, language)}`;
    }
  }
}

/** "db-subnets is replaced (its name changes)", with a long chain cut to its two ends. */
function sourceText(source: Source, language: Language): string {
  const fate = (link: Source) => `${word(link.next.name)} ${verbOf(link)}`;
  const { root, distance } = rootOf(source);
  const links = lineage(source, Math.min(distance - 1, 3)).map(({ next }) => word(next.name));
  const unnamed = distance - 1 - links.length;
  const between =
    links.length > 0 ? `, by way of ${listed(unnamed > 0 ? [...links, `${unnamed} more`] : links)},` : ",";
  const text = root === source ? fate(root) : `${fate(source)}${between} because ${fate(root)}`;
  const [first] = root.op === "replace" ? root.causes : [];
  if (!first) return text;
  return `${text} (${first.kind === "input" && !isCosmeticCause(first) ? "its " : ""}${causeText(first, language)})`;
}

export function causeOf(change: Moved, language: Language): string {
  const texts = change.causes.slice(0, 4).map((cause) => causeText(cause, language));
  const more = change.causes.length > texts.length ? `; and ${change.causes.length - texts.length} more` : "";
  const option =
    change.op === "replace" && change.byOption
      ? `, and the option ${optionName("replaceOnChanges", language)} makes that a replace`
      : "";
  return `${texts.join("; ") || "the provider asks for it, and names no property"}${more}${option}`;
}

/** Whether the replace rests only on values that are not known yet. */
export const restsOnUnknowns = ({ causes, deletedWithRoot }: Replace): boolean =>
  !deletedWithRoot && causes.length > 0 && causes.every((cause) => cause.kind === "upstream" && cause.unknown);
