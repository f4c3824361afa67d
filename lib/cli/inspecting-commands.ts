import { InvalidArgumentError, Option, type Command } from "commander";
import { audit, type AuditOptions } from "./audit";
import { explain, type ExplainOptions } from "./explain";
import { finish } from "./formats";
import { readInvocation } from "./invocation";
import { collect, formatOption, SETTINGS_HELP, takeSettings } from "./options";
import { order, type OrderOptions } from "./order";

const wholeNumber = (least: number, most: number) => (text: string) => {
  const count = Number(text);
  if (Number.isInteger(count) && count >= least && count <= most) return count;
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

const formatAmong = (...formats: string[]) =>
  new Option("--format <format>", "how to print it").choices(formats).default("text");

/** The commands that look at stacks as they stand, with no change to judge. */
export function addInspectingCommands(program: Command): void {
  takeSettings(program.command("audit"))
    .description("show what is guarded, unprotected or waiting to be deleted, across stacks")
    .argument("[export...]", "files from pulumi stack export, or - for standard input")
    .option("-s, --stack <name>", "a stack of the backend, or a glob for full names; may be repeated", collect)
    .addOption(new Option("--all", "every stack of the backend").conflicts("stack"))
    .option("-p, --parallel <count>", "how many exports to run at a time", wholeNumber(1, 64), 8)
    .addOption(formatAmong("text", "markdown", "json"))
    .action(async (files: string[], options: AuditOptions) => {
      finish(await audit(files, options));
    });

  takeSettings(program.command("explain"))
    .description("ask the provider which inputs of a deployed resource force a replace")
    .argument("<name...>", "the resource's name in the program, its URN, or a glob for either")
    .option("-s, --stack <name>", "the stack (default: the selected one)")
    .option("--input <path>", "only this input and those below it; may be repeated", collect)
    .addOption(formatAmong("text", "json"))
    .action(async (names: string[], options: ExplainOptions) => {
      finish(await explain(names, options));
    });

  program
    .command("order")
    .description("preview several times, and report the lists, values and names that differ between runs")
    .argument("[pulumi-flags...]", "passed on to pulumi preview")
    .option("--runs <count>", "the most previews to compare (default: 6, and 16 for Go)", wholeNumber(2, 100))
    .option("--keep-going", "run all the previews, and do not stop at the first difference")
    .addOption(formatOption())
    .allowUnknownOption()
    .addHelpText("after", SETTINGS_HELP)
    .action(async (args: string[], options: OrderOptions) => {
      finish(await order(readInvocation(args), options));
    });
}
