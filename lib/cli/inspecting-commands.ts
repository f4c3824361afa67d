import { InvalidArgumentError, type Command } from "commander";
import { finish } from "./formats";
import { formatOption } from "./options";
import { order, type OrderOptions } from "./order";

function runCount(text: string): number {
  const count = Number(text);
  if (!Number.isInteger(count) || count < 2 || count > 100)
    throw new InvalidArgumentError("Give a whole number from 2 to 100.");
  return count;
}

/** The commands that look at stacks as they stand, with no change to judge. */
export function addInspectingCommands(program: Command): void {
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
