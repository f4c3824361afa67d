// The code that gives each moved resource its alias.
//
// A stack transformation does that, because it hands on all other options as they are. A resource transform goes through
// the engine and back, and each SDK loses something on the way: Go's drops `deletedWith`, Python's `replaceWith`. But only a
// transform reaches the children of a remote component, which another process registers. So it is used for those alone.
import { tableCode, type Section, type SourceLanguage, type TableReader } from "./section";

/** Both ends are resource keys. */
export interface Move {
  readonly old: string;
  readonly new: string;
  /** The new resource is registered by a remote component, not by the program. */
  readonly isRemote?: boolean;
}

const COLUMNS = ["old", "new"] as const;

export const readMoves = (table: TableReader): Move[] => [
  ...table("moves", COLUMNS),
  ...table("remoteMoves", COLUMNS).map((move) => ({ ...move, isRemote: true })),
];

const nodeLookUp = (typed: (annotation: string) => string) => `\
function aliasesOf(table${typed(": { old: string; new: string }[]")}) {
  const prefix = \`urn:pulumi:\${pulumi.getStack()}::\${pulumi.getProject()}::\`;
  const aliases = new Map${typed("<string, string[]>")}();
  for (const move of table) {
    const others = aliases.get(move.new) || [];
    aliases.set(move.new, [...others, prefix + move.old]);
  }
  return aliases;
}`;

const NODE = {
  local: `\
const oldUrns = aliasesOf(moves);
runtime?.registerStackTransformation((args) => {
  const urns = oldUrns.get(keyOf(args));
  if (!urns) return undefined;
  const aliases = [...(args.opts.aliases || []), ...urns];
  return { props: args.props, opts: { ...args.opts, aliases } };
});`,
  remote: (typed: (annotation: string) => string) => `\
const oldRemoteUrns = aliasesOf(remoteMoves);
runtime?.registerResourceTransform(async (args) => {
  const { parent } = args.opts;
  if (!parent) return undefined;
  const urn = await new Promise${typed("<string>")}((done) => parent.urn.apply(done));
  const parentType = urn.split("::")[2];
  const key = \`\${parentType}$\${args.type}::\${args.name}\`;
  const urns = oldRemoteUrns.get(key);
  if (!urns) return undefined;
  const aliases = [...(args.opts.aliases || []), ...urns];
  const opts${typed(": pulumi.CustomResourceOptions")} = { ...args.opts, aliases };
  // The SDK shows an unset option as false, which would overrule the provider.
  if (!opts.deleteBeforeReplace) delete opts.deleteBeforeReplace;
  return { props: args.props, opts };
});`,
};

const PYTHON = {
  lookUp: `\
def _aliases_of(table):
    prefix = f"urn:pulumi:{pulumi.get_stack()}::{pulumi.get_project()}::"
    aliases = {}
    for move in table:
        aliases.setdefault(move["new"], []).append(prefix + move["old"])
    return aliases


def _with_aliases(opts, urns):
    return pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(aliases=urns))`,
  local: `\
def _alias(args):
    urns = _OLD_URNS.get(_key_of(args))
    if not urns:
        return None
    opts = _with_aliases(args.opts, urns)
    return pulumi.ResourceTransformationResult(args.props, opts)


_OLD_URNS = _aliases_of(MOVES)
pulumi.runtime.register_stack_transformation(_alias)`,
  remote: `\
async def _alias_remote(args):
    if not args.opts.parent:
        return None
    parent_type = (await args.opts.parent.urn.future()).split("::")[2]
    urns = _OLD_REMOTE_URNS.get(f"{parent_type}\${args.type_}::{args.name}")
    if not urns:
        return None
    return pulumi.ResourceTransformResult(args.props, _with_aliases(args.opts, urns))


_OLD_REMOTE_URNS = _aliases_of(REMOTE_MOVES)
_register_transform(_alias_remote)`,
};

const GO = {
  lookUp: `\
func replaceGuardAliases(ctx *pulumi.Context, table []struct{ old, new string }) map[string][]pulumi.Alias {
	prefix := "urn:pulumi:" + ctx.Stack() + "::" + ctx.Project() + "::"
	aliases := map[string][]pulumi.Alias{}
	for _, move := range table {
		aliases[move.new] = append(aliases[move.new], pulumi.Alias{URN: pulumi.URN(prefix + move.old)})
	}
	return aliases
}`,
  local: `\
	oldURNs := replaceGuardAliases(ctx, replaceGuardMoves)
	replaceGuardMust(ctx.RegisterStackTransformation(func(args *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
		aliases := oldURNs[replaceGuardKey(args)]
		if aliases == nil {
			return nil
		}
		return replaceGuardWith(args, pulumi.Aliases(aliases))
	}))`,
  remote: `\
	oldRemoteURNs := replaceGuardAliases(ctx, replaceGuardRemoteMoves)
	replaceGuardMust(ctx.RegisterResourceTransform(func(c context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		if args.Opts.Parent == nil {
			return nil
		}
		parent, err := internals.UnsafeAwaitOutput(c, args.Opts.Parent.URN())
		replaceGuardMust(err)
		parentType := strings.Split(string(parent.Value.(pulumi.URN)), "::")[2]
		aliases := oldRemoteURNs[parentType+"$"+args.Type+"::"+args.Name]
		if aliases == nil {
			return nil
		}
		args.Opts.Aliases = append(args.Opts.Aliases, aliases...)
		return &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
	}))`,
  remoteImports: ["context", "strings", "github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"],
};

const PURPOSE = {
  moves: "Each resource that was renamed or moved, as PARENT_TYPE$TYPE::NAME.",
  remoteMoves: "Each resource that was renamed or moved, and is now in a remote component.",
};

/** Called only for a list that is not empty. */
export function movesSection(moves: readonly Move[], language: SourceLanguage): Section {
  const local = moves.filter(({ isRemote }) => !isRemote);
  const remote = moves.filter(({ isRemote }) => isRemote);
  const table = (name: keyof typeof PURPOSE, rows: readonly Move[]) => {
    const ends = rows.map((move) => ({ old: move.old, new: move.new }));
    return `${language === "python" ? "#" : "//"} ${PURPOSE[name]}\n${tableCode(name, ends, language)}`;
  };
  const needed = (code: { local: string; remote: string }) => [
    ...(local.length > 0 ? [code.local] : []),
    ...(remote.length > 0 ? [code.remote] : []),
  ];
  const tables = needed({ local: table("moves", local), remote: table("remoteMoves", remote) });

  if (language === "python") return { code: [...tables, PYTHON.lookUp, ...needed(PYTHON)].join("\n\n\n") };
  if (language === "go") {
    const imports = remote.length > 0 ? GO.remoteImports : [];
    return { code: [...tables, GO.lookUp].join("\n\n"), goSetup: needed(GO).join("\n\n"), imports };
  }
  const typed = (annotation: string) => (language === "typescript" ? annotation : "");
  return { code: [...tables, nodeLookUp(typed), ...needed({ ...NODE, remote: NODE.remote(typed) })].join("\n\n") };
}
