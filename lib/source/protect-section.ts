// The code that sets `protect` on each listed resource.
//
// A stack transformation sees the option as the program wrote it, before children inherit it. So it can leave the
// program's own alone, and keep ours from a bucket's objects. It does not reach into a remote component, and in Go
// another transformation can undo it. A resource transform then protects what is left, whose children do inherit.
import { protectionKey, type Protection } from "../guard/protections";
import { PROTECT_MARK } from "../model/generated-protect";
import { parseUrn } from "../model/urn";
import type { Move } from "./moves-section";
import { tableCode, type Section, type SourceLanguage, type TableReader } from "./section";

export type { Protection };

export const readProtections = (table: TableReader): Protection[] => table("protections", ["type", "name", "stacks"]);

/** A resource that is renamed must stay protected under its new name. */
export function alongMoves(protections: readonly Protection[], moves: readonly Move[]): Protection[] {
  const byKey = new Map(protections.map((entry) => [protectionKey(entry), entry]));
  const named = (key: string) => parseUrn(`urn:pulumi:stack::project::${key}`);
  for (const move of moves) {
    const [entry, { type, name }] = [byKey.get(protectionKey(named(move.old))), named(move.new)];
    const key = protectionKey({ type, name });
    if (entry && !byKey.has(key)) byKey.set(key, { type, name, stacks: entry.stacks });
  }
  return [...byKey.values()];
}

const PURPOSE = "What is protected, and in which stacks. The last matching pattern decides.";
const WHY_MARKED = "The mark is no output. It tells replace-guard that it may lift this protect.";
const WHY_NOT_INHERITED = "A child would inherit it.";

const nodeCode = (typed: (annotation: string) => string) => `\
function coversStack(stacks${typed(": string")}) {
  const matching = stacks.split(" ").filter((pattern) => {
    const glob = pattern.replace("!", "").split(".").join("[.]");
    const source = glob.split("*").join(".*");
    return new RegExp(\`^\${source}$\`).test(pulumi.getStack());
  });
  return matching.slice(-1).some((last) => !last.startsWith("!"));
}

const toProtect = new Set(
  protections
    .filter(({ stacks }) => coversStack(stacks))
    .map(({ type, name }) => \`\${type}::\${name}\`),
);

// ${WHY_MARKED}
function withProtect(opts${typed(": pulumi.CustomResourceOptions")}) {
  const secrets = opts.additionalSecretOutputs || [];
  const additionalSecretOutputs = [...secrets, "${PROTECT_MARK}"];
  return { ...opts, protect: true, additionalSecretOutputs };
}

const protectedBy = new WeakMap${typed('<pulumi.Resource, "program" | "list">')}();
runtime?.registerStackTransformation((args) => {
  const { resource, props, opts } = args;
  const above = opts.parent && protectedBy.get(opts.parent);
  if (opts.protect === undefined ? above === "program" : opts.protect) {
    protectedBy.set(resource, "program");
    return undefined;
  }
  if (toProtect.has(\`\${args.type}::\${args.name}\`)) {
    protectedBy.set(resource, "list");
    return { props, opts: withProtect(opts) };
  }
  if (above !== "list") return undefined;
  // ${WHY_NOT_INHERITED}
  return { props, opts: { ...opts, protect: false } };
});

// For the resources of a remote component.
runtime?.registerResourceTransform(({ type, name, props, opts }) => {
  if (opts.protect || !toProtect.has(\`\${type}::\${name}\`)) return undefined;
  const changed = withProtect(opts);
  // The SDK shows an unset option as false, which would overrule the provider.
  if (!changed.deleteBeforeReplace) delete changed.deleteBeforeReplace;
  return { props, opts: changed };
});`;

const PYTHON_CODE = `\
def _covers_stack(stacks):
    for pattern in reversed(stacks.split()):
        if fnmatch.fnmatchcase(pulumi.get_stack(), pattern.lstrip("!")):
            return not pattern.startswith("!")
    return False


# ${WHY_MARKED}
def _with_protect(opts):
    opts = copy.copy(opts)
    opts.protect = True
    secrets = opts.additional_secret_outputs or []
    opts.additional_secret_outputs = [*secrets, "${PROTECT_MARK}"]
    return opts


def _protect(args):
    above = _PROTECTED_BY.get(id(args.opts.parent))
    written = args.opts.protect
    is_own = above == "program" if written is None else written
    _PROTECTED_BY[id(args.resource)] = "program" if is_own else None
    if is_own:
        return None
    if (args.type_, args.name) in _TO_PROTECT:
        _PROTECTED_BY[id(args.resource)] = "list"
        return pulumi.ResourceTransformationResult(args.props, _with_protect(args.opts))
    if above != "list":
        return None
    # ${WHY_NOT_INHERITED}
    opts = copy.copy(args.opts)
    opts.protect = False
    return pulumi.ResourceTransformationResult(args.props, opts)


def _protect_remote(args):
    if args.opts.protect or (args.type_, args.name) not in _TO_PROTECT:
        return None
    return pulumi.ResourceTransformResult(args.props, _with_protect(args.opts))


_TO_PROTECT = {
    (row["type"], row["name"]) for row in PROTECTIONS if _covers_stack(row["stacks"])
}
_PROTECTED_BY: dict = {}
pulumi.runtime.register_stack_transformation(_protect)
_register_transform(_protect_remote)`;

const GO_CODE = `\
func replaceGuardProtect(ctx *pulumi.Context) {
	toProtect := map[string]bool{}
	for _, entry := range replaceGuardProtections {
		for _, pattern := range strings.Fields(entry.stacks) {
			if matches, _ := path.Match(strings.TrimPrefix(pattern, "!"), ctx.Stack()); matches {
				toProtect[entry.token+"::"+entry.name] = !strings.HasPrefix(pattern, "!")
			}
		}
	}
	// ${WHY_MARKED}
	mark := []string{"${PROTECT_MARK}"}

	type standing struct{ isOwn, isListed, isTransformed bool }
	var standings sync.Map
	replaceGuardMust(ctx.RegisterStackTransformation(func(args *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
		opts, err := pulumi.NewResourceOptions(args.Opts...)
		replaceGuardMust(err)
		// Only an option that is written outlasts this default.
		unlessWritten, err := pulumi.NewResourceOptions(append([]pulumi.ResourceOption{pulumi.Protect(true)}, args.Opts...)...)
		replaceGuardMust(err)
		found, _ := standings.Load(opts.Parent)
		above, _ := found.(standing)
		this := standing{
			isOwn:         opts.Protect || (above.isOwn && unlessWritten.Protect),
			isListed:      toProtect[args.Type+"::"+args.Name],
			isTransformed: above.isTransformed || len(opts.Transformations) > 0,
		}
		standings.Store(args.Resource, this)
		switch {
		case this.isOwn || this.isTransformed:
			// A result would undo the options that those transformations have set.
			return nil
		case this.isListed:
			return replaceGuardWith(args, pulumi.Protect(true), pulumi.AdditionalSecretOutputs(mark))
		case above.isListed:
			// ${WHY_NOT_INHERITED}
			return replaceGuardWith(args, pulumi.Protect(false))
		}
		return nil
	}))

	// For the resources of a remote component, and those that the program transforms.
	replaceGuardMust(ctx.RegisterResourceTransform(func(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		if args.Opts.Protect || !toProtect[args.Type+"::"+args.Name] {
			return nil
		}
		args.Opts.Protect = true
		args.Opts.AdditionalSecretOutputs = append(args.Opts.AdditionalSecretOutputs, mark...)
		return &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
	}))
}`;

/** Called only for a list that is not empty. */
export function protectSection(protections: readonly Protection[], language: SourceLanguage): Section {
  // `type` is a keyword in Go.
  const typeColumn = language === "go" ? "token" : "type";
  const rows = protections.map(({ type, name, stacks }) => ({ [typeColumn]: type, name, stacks }));
  const table = `${language === "python" ? "#" : "//"} ${PURPOSE}\n${tableCode("protections", rows, language)}`;
  if (language === "python") return { code: `${table}\n\n\n${PYTHON_CODE}`, imports: ["copy", "fnmatch"] };
  if (language === "go")
    return {
      code: `${table}\n\n${GO_CODE}`,
      goSetup: "\treplaceGuardProtect(ctx)",
      imports: ["context", "path", "strings"],
    };
  return { code: `${table}\n\n${nodeCode((annotation) => (language === "typescript" ? annotation : ""))}` };
}
