import type { Pair } from "../model/change";
import { formatUrn, parseUrn } from "../model/urn";
import { formatPath, type Path } from "../properties/path";
import { literal } from "./text";

export const LANGUAGES = ["nodejs", "python", "go", "dotnet", "java", "yaml"] as const;
export type Language = (typeof LANGUAGES)[number];

/** The language of a Pulumi.yaml runtime. TypeScript's spelling is also that of Pulumi's reference. */
export const languageOf = (runtime: string | undefined): Language =>
  LANGUAGES.find((name) => name === runtime) ?? "nodejs";

/** Pulumi YAML reads `${` as an expression and `$$` as one `$`. */
const withoutInterpolation = (text: string) => text.replace(/\$(?=[${])/g, () => "$$");

/** How each language spells the resource options that advice names. */
const OPTIONS = {
  ignoreChanges: { python: "ignore_changes", go: "pulumi.IgnoreChanges", dotnet: "IgnoreChanges" },
  retainOnDelete: { python: "retain_on_delete", go: "pulumi.RetainOnDelete", dotnet: "RetainOnDelete" },
  deleteBeforeReplace: {
    python: "delete_before_replace",
    go: "pulumi.DeleteBeforeReplace",
    dotnet: "DeleteBeforeReplace",
  },
  protect: { go: "pulumi.Protect", dotnet: "Protect" },
  import: { python: "import_", go: "pulumi.Import", dotnet: "ImportId", java: "importId" },
  replaceOnChanges: { python: "replace_on_changes", go: "pulumi.ReplaceOnChanges", dotnet: "ReplaceOnChanges" },
  replaceWith: { python: "replace_with", go: "pulumi.ReplaceWith", dotnet: "ReplaceWith" },
  deletedWith: { python: "deleted_with", go: "pulumi.DeletedWith", dotnet: "DeletedWith" },
  replacementTrigger: { python: "replacement_trigger", go: "pulumi.ReplacementTrigger", dotnet: "ReplacementTrigger" },
} as const;
export type Option = keyof typeof OPTIONS;

export function optionName(option: Option, language: Language): string {
  const spellings: Partial<Record<Language, string>> = OPTIONS[option];
  return spellings[language] ?? option;
}

/** The code that switches an option on. */
export function optionOn(option: "protect" | "retainOnDelete" | "deleteBeforeReplace", language: Language): string {
  const name = optionName(option, language);
  return {
    nodejs: `${name}: true`,
    python: `${name}=True`,
    go: `${name}(true)`,
    dotnet: `${name} = true`,
    java: `.${name}(true)`,
    yaml: `${name}: true`,
  }[language];
}

/** What a program calls to read a resource that it does not manage. */
export const getName = (language: Language): string =>
  ({ nodejs: "get()", python: "get()", go: "its Get function", dotnet: "Get()", java: "get()", yaml: "get" })[language];

/** An `ignoreChanges` entry as the program must spell it. */
export function entryCode(path: Path, language: Language): string {
  const code = literal(formatPath(path));
  return language === "yaml" ? withoutInterpolation(code) : code;
}

export function ignoreChangesCode(paths: readonly Path[], language: Language): string {
  const entries = paths.map((path) => entryCode(path, language)).join(", ");
  return {
    nodejs: `ignoreChanges: [${entries}]`,
    python: `ignore_changes=[${entries}]`,
    go: `pulumi.IgnoreChanges([]string{${entries}})`,
    dotnet: `IgnoreChanges = { ${entries} }`,
    java: `.ignoreChanges(${entries})`,
    yaml: `ignoreChanges: [${entries}]`,
  }[language];
}

interface AliasSyntax {
  readonly stackName: string;
  readonly name: (text: string) => string;
  readonly type: (text: string) => string;
  readonly parent: (urn: string) => string;
  readonly noParent: string;
  readonly option: (fields: readonly string[]) => string;
}

const ALIAS: Record<Exclude<Language, "java" | "yaml">, AliasSyntax> = {
  nodejs: {
    stackName: "pulumi.getStack()",
    name: (text) => `name: ${text}`,
    type: (text) => `type: ${text}`,
    parent: (urn) => `parent: ${urn}`,
    noParent: "parent: pulumi.rootStackResource",
    option: (fields) => `aliases: [{ ${fields.join(", ")} }]`,
  },
  python: {
    stackName: "pulumi.get_stack()",
    name: (text) => `name=${text}`,
    type: (text) => `type_=${text}`,
    parent: (urn) => `parent=${urn}`,
    noParent: "parent=pulumi.ROOT_STACK_RESOURCE",
    option: (fields) => `aliases=[pulumi.Alias(${fields.join(", ")})]`,
  },
  go: {
    stackName: "ctx.Stack()",
    name: (text) => `Name: pulumi.String(${text})`,
    type: (text) => `Type: pulumi.String(${text})`,
    parent: (urn) => `ParentURN: pulumi.URN(${urn})`,
    noParent: "NoParent: pulumi.Bool(true)",
    option: (fields) => `pulumi.Aliases([]pulumi.Alias{{${fields.join(", ")}}})`,
  },
  dotnet: {
    stackName: "Pulumi.Deployment.Instance.StackName",
    name: (text) => `Name = ${text}`,
    type: (text) => `Type = ${text}`,
    parent: (urn) => `ParentUrn = ${urn}`,
    noParent: "NoParent = true",
    option: (fields) => `Aliases = { new Pulumi.Alias { ${fields.join(", ")} } }`,
  },
};

/** The option that says that `next` used to be `old`. Except in YAML it names no stack, so one edit serves them all. */
export function aliasCode({ old, next }: Pair, language: Language): string {
  const [before, after] = [parseUrn(old.urn), parseUrn(next.urn)];
  const inThisStack = (stackName: string, urn: string) =>
    `"urn:pulumi:" + ${stackName} + ${literal(urn.slice(urn.indexOf("::")))}`;
  // Only newer YAML hosts take an alias that is not a whole URN.
  if (language === "yaml") return `aliases: [${withoutInterpolation(literal(old.urn))}]`;
  // Java's alias builder cannot say "no parent", and refuses a parent beside a name.
  if (language === "java") return `.aliases(Alias.withUrn(${inThisStack("ctx.stackName()", old.urn)}))`;

  const syntax = ALIAS[language];
  const fields = [
    ...(before.name === after.name ? [] : [syntax.name(literal(before.name))]),
    ...(before.type === after.type ? [] : [syntax.type(literal(before.type))]),
  ];
  if (before.parentType === after.parentType) return syntax.option(fields);
  if (before.parentType === "") return syntax.option([...fields, syntax.noParent]);
  const parent = formatUrn({
    ...before,
    parentType: "",
    type: before.parentType,
    name: parseUrn(old.parent ?? "").name,
  });
  return syntax.option([...fields, syntax.parent(inThisStack(syntax.stackName, parent))]);
}
