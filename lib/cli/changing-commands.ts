import { Option, type Command } from "commander";
import { addToStepSummary } from "../pulumi/step-summary";
import { InputError } from "../util/input-error";
import { FLEET_FORMATS, fleetMarkdown } from "../wording/fleet";
import { approve, type ApproveOptions } from "./approve";
import { fix, type FixOptions } from "./fix";
import { finish } from "./formats";
import { runAction } from "./github/action";
import { isOn, readInvocation } from "./invocation";
import { OPERATIONS } from "./operations";
import { collect, SETTINGS_HELP } from "./options";
import { previewAll } from "./preview-all";
import { protect } from "./protect";

const DESCRIPTIONS: Record<keyof typeof OPERATIONS, string> = {
  preview: "pulumi preview with this pack, judged by the engine's own plan",
  up: "pulumi up with this pack, judged by the engine's own plan",
  destroy: "pulumi destroy, unless it would delete a guarded resource",
};

const ALL_HELP = `
With --all:
  -s, --stack <glob>      only these stacks, as STACK or PROJECT/STACK; may be repeated
  -p, --parallel <count>  how many stacks at a time (default: 4)`;

const APPROVE_HELP = `
Pulumi's flags go to the preview. Among them:
  -y, --yes             do not ask
  -s, --stack <name>    the stack (default: the selected one)
  --config-file <file>  the stack's config file, which gets the approvals
`;

const PROTECT_HELP = `
It reads the state of every stack of the project, and previews one. Pulumi's flags go to that preview. Among them:
  -y, --yes           do not ask
  -s, --stack <name>  the stack (default: the selected one)
`;

/** The commands that run a preview or an operation of Pulumi's. */
export function addChangingCommands(program: Command): void {
  const commandFor = (name: keyof typeof OPERATIONS) =>
    program
      .command(name)
      .description(DESCRIPTIONS[name])
      .argument("[pulumi-flags...]", `passed on to pulumi ${name}`)
      .allowUnknownOption()
      .addHelpText("after", SETTINGS_HELP);
  const operate = async (name: keyof typeof OPERATIONS, args: string[]) => {
    const { code } = await OPERATIONS[name](readInvocation(args));
    finish({ output: "", code });
  };

  commandFor("preview")
    .option("--all", "preview every stack of every project below the directories given (default: this one)")
    .addOption(
      new Option("--format <format>", "with --all, how to print the report").choices(Object.keys(FLEET_FORMATS)),
    )
    .addHelpText("after", ALL_HELP)
    .action(async (args: string[], { all, format }: { all?: boolean; format?: keyof typeof FLEET_FORMATS }) => {
      if (!all && format) throw new InputError("--format needs --all. For one stack, add --all --stack NAME.");
      if (!all) return operate("preview", args);
      const invocation = readInvocation(args);
      const { code, stacks } = await previewAll(invocation);
      await addToStepSummary((room) => fleetMarkdown(stacks, room));
      finish({ output: FLEET_FORMATS[format ?? (isOn(invocation, "json") ? "json" : "text")](stacks), code });
    });
  for (const name of ["up", "destroy"] as const) commandFor(name).action((args: string[]) => operate(name, args));

  program
    .command("approve")
    .description("approve what is blocked, in the stack's config")
    .usage("--reason <text> [selector...] [options] [pulumi-flags...]")
    .argument("[selector...]", "a name, a type, a URN, or fields such as component=orders (default: all)")
    .option("--reason <text>", "why these changes are meant")
    .option("--expires <day>", "the last day on which the approvals hold, or never (default: in 30 days)")
    .option("--destroy", "approve what a destroy would delete, for a destroy only")
    .option("--prune", "remove the approvals that this plan does not use")
    .allowUnknownOption()
    .addHelpText("after", APPROVE_HELP + SETTINGS_HELP)
    .action(async (args: string[], options: ApproveOptions) => {
      finish(await approve(readInvocation(args), options));
    });

  program
    .command("fix")
    .description("add the aliases that renames need, and respell dead ignoreChanges entries")
    .usage("[options] [pulumi-flags...]")
    .argument("[pulumi-flags...]", "passed on to pulumi preview, such as --stack. With --yes, nothing is asked")
    .option("--move <old=new>", "settle a tie, by names or URNs; may be repeated", collect)
    .option("--prune", "only drop the moves that no stack of the project needs any more")
    .allowUnknownOption()
    .addHelpText("after", SETTINGS_HELP)
    .action(async (args: string[], options: FixOptions) => {
      finish(await fix(readInvocation(args), options));
    });

  program
    .command("protect")
    .description("set Pulumi's protect option on what is guarded, through one generated file")
    .argument("[pulumi-flags...]", "passed on to pulumi preview")
    .allowUnknownOption()
    .addHelpText("after", PROTECT_HELP + SETTINGS_HELP)
    .action(async (args: string[]) => {
      finish(await protect(readInvocation(args)));
    });

  program.command("github-action", { hidden: true }).action(async () => {
    finish(await runAction());
  });
}
