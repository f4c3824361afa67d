import { InvalidArgumentError, Option, type Command } from "commander";
import { explain, type ExplainOptions } from "./explain";
import { finish } from "./formats";
import { formatOption, takeSettings } from "./options";
import { order, type OrderOptions } from "./order";

function runCount(text: string): number {
  const count = Number(text);
  if (!Number.isInteger(count) || count < 2 || count > 100)
    throw new InvalidArgumentError("Give a whole number from 2 to 100.");
  return count;
}

const collect = (value: string, earlier: readonly string[] = []) => [...earlier, value];

const formatAmong = (...formats: string[]) =>
  new Option("--format <format>", "how to print it").choices(formats).default("text");

/** The commands that look at stacks as they stand, with no change to judge. */
export function addInspectingCommands(program: Command): void {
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
    .description("preview several times, and report what changes its order between runs")
    .argument("[pulumi-flags...]", "passed on to pulumi preview")
    .option("--runs <count>", "how many previews to compare", runCount, 6)
    .addOption(formatOption())
    .allowUnknownOption()
    .action((flags: string[], options: OrderOptions) => {
      finish(
        order(
          flags.filter((flag) => flag !== "--"),
          options,
        ),
      );
    });
}
