// What surrounds the sections of the generated file: its imports, and the function that gives a resource's key.
import type { Section, SourceLanguage } from "./section";

export interface Dialect {
  readonly language: SourceLanguage;
  /** JavaScript that loads modules with `require`. */
  readonly isCommonJs?: boolean;
}

function nodeFile(sections: readonly Section[], { language, isCommonJs }: Dialect): string {
  if (sections.length === 0) return isCommonJs ? "module.exports = {};" : "export {};";
  const typed = (annotation: string) => (language === "typescript" ? annotation : "");
  const load = isCommonJs ? 'const pulumi = require("@pulumi/pulumi");' : 'import * as pulumi from "@pulumi/pulumi";';
  const keyOf = `\
const qualifiedTypes = new WeakMap${typed("<pulumi.Resource, string>")}();
function keyOf(args${typed(": pulumi.ResourceTransformationArgs")}) {
  const parentType = args.opts.parent && qualifiedTypes.get(args.opts.parent);
  const type = parentType ? \`\${parentType}$\${args.type}\` : args.type;
  qualifiedTypes.set(args.resource, type);
  return \`\${type}::\${args.name}\`;
}`;
  const runtime = `\
// Under Pulumi's mocks there is no stack to transform.
const runtime = pulumi.runtime.getStackResource() && pulumi.runtime;`;
  const codes = sections.map(({ code }) => code);
  // `noUnusedLocals` refuses a function that nothing calls.
  return [load, runtime, ...(codes.some((code) => code.includes("keyOf(")) ? [keyOf] : []), ...codes].join("\n\n");
}

const importsOf = (sections: readonly Section[], ...own: string[]) =>
  [...new Set([...own, ...sections.flatMap(({ imports = [] }) => imports)])].sort();

const PYTHON_KEY = `\
import pulumi

_QUALIFIED_TYPES: dict = {}


def _key_of(args):
    parent_type = _QUALIFIED_TYPES.get(id(args.opts.parent))
    type_ = f"{parent_type}\${args.type_}" if parent_type else args.type_
    _QUALIFIED_TYPES[id(args.resource)] = type_
    return f"{type_}::{args.name}"


def _register_transform(transform):
    monitor = pulumi.runtime.settings.get_monitor()
    if not isinstance(monitor, pulumi.runtime.mocks.MockMonitor):
        pulumi.runtime.register_resource_transform(transform)`;

function pythonFile(sections: readonly Section[]): string {
  if (sections.length === 0) return "pass";
  const imports = importsOf(sections).map((name) => `import ${name}\n`);
  const head = imports.length > 0 ? `${imports.join("")}\n${PYTHON_KEY}` : PYTHON_KEY;
  return [head, ...sections.map(({ code }) => code)].join("\n\n\n");
}

const GO_KEY = `\
var replaceGuardTypes sync.Map

func replaceGuardKey(args *pulumi.ResourceTransformationArgs) string {
	opts, err := pulumi.NewResourceOptions(args.Opts...)
	replaceGuardMust(err)
	qualifiedType := args.Type
	if parentType, ok := replaceGuardTypes.Load(opts.Parent); ok {
		qualifiedType = parentType.(string) + "$" + args.Type
	}
	replaceGuardTypes.Store(args.Resource, qualifiedType)
	return qualifiedType + "::" + args.Name
}

var replaceGuardAdded sync.Map

// The SDK keeps only the options of the last transformation that has a result.
func replaceGuardWith(args *pulumi.ResourceTransformationArgs, more ...pulumi.ResourceOption) *pulumi.ResourceTransformationResult {
	opts := append([]pulumi.ResourceOption{}, args.Opts...)
	if earlier, ok := replaceGuardAdded.Load(args.Resource); ok {
		opts = earlier.([]pulumi.ResourceOption)
	}
	opts = append(opts, more...)
	replaceGuardAdded.Store(args.Resource, opts)
	return &pulumi.ResourceTransformationResult{Props: args.Props, Opts: opts}
}

func replaceGuardMust(err error) {
	if err != nil {
		panic(err)
	}
}`;

const GO_SDK = "github.com/pulumi/pulumi/sdk/v3/go/pulumi";

function goFile(sections: readonly Section[]): string {
  if (sections.length === 0) return `package main\n\nimport "${GO_SDK}"\n\nfunc replaceGuard(*pulumi.Context) {}`;
  const imports = importsOf(sections, "sync", GO_SDK).map((name) => `\t"${name}"\n`);
  const groups = [false, true].map((isModule) => imports.filter((line) => line.includes(".") === isModule).join(""));
  const setup = sections.flatMap(({ goSetup }) => goSetup ?? []).join("\n\n");
  return [
    "package main",
    `import (\n${groups.join("\n")})`,
    ...sections.map(({ code }) => code),
    `func replaceGuard(ctx *pulumi.Context) {\n${setup}\n}`,
    GO_KEY,
  ].join("\n\n");
}

export function framed(sections: readonly Section[], dialect: Dialect): string {
  if (dialect.language === "python") return pythonFile(sections);
  return dialect.language === "go" ? goFile(sections) : nodeFile(sections, dialect);
}
