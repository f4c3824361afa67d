#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { InputError } from "../util/input-error";
import { LANGUAGES } from "../wording/code";
import { check, type CheckOptions } from "./check";
import { doctor, type DoctorOptions } from "./doctor";
import { FORMATS, type Outcome } from "./formats";
import { order, type OrderOptions } from "./order";

const BAD_INPUT = 2;

/** Providers that `doctor` started would keep the process alive; they end with it. */
function finish({ output, code }: Outcome): void {
  process.stdout.on("error", () => process.exit(code)).write(output, () => process.exit(code));
}

function runCount(text: string): number {
  const count = Number(text);
  if (!Number.isInteger(count) || count < 2 || count > 100)
    throw new InvalidArgumentError("Give a whole number from 2 to 100.");
  return count;
}

const format = () =>
  new Option("--format <format>", "how to print the findings").choices(Object.keys(FORMATS)).default("text");
const config = () => new Option("--config <file>", "the file that --policy-pack-config takes");
const { version } = JSON.parse(readFileSync(join(__dirname, "../../../package.json"), "utf8")) as { version: string };

const program = new Command("replace-guard")
  .description("Stops the replace nobody meant. Exit codes: 0 clean, 1 a mandatory finding, 2 bad input.")
  .version(version)
  .enablePositionalOptions()
  .exitOverride();

program
  .command("check")
  .description("run the policies on the output of pulumi preview --json")
  .argument("<file>", "the saved preview, or - for standard input")
  .addOption(config())
  .addOption(format())
  .addOption(
    new Option("--language <runtime>", "the language of the advice (default: that of Pulumi.yaml)").choices(LANGUAGES),
  )
  .option("-s, --stack <name>", "the stack to name in approval commands")
  .action(async (file: string, options: CheckOptions) => {
    finish(await check(file, options));
  });

program
  .command("order")
  .description("preview several times, and report what changes its order between runs")
  .argument("[pulumi-flags...]", "passed on to pulumi preview")
  .option("--runs <count>", "how many previews to compare", runCount, 6)
  .addOption(format())
  .allowUnknownOption()
  .action((flags: string[], options: OrderOptions) => {
    finish(
      order(
        flags.filter((flag) => flag !== "--"),
        options,
      ),
    );
  });

program
  .command("doctor")
  .description("check that the pack can work on this stack, and list what it guards")
  .option("-s, --stack <name>", "the stack (default: the selected one)")
  .addOption(config())
  .action(async (options: DoctorOptions) => {
    finish(await doctor(options));
  });

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : BAD_INPUT);
  // Any other error's text may quote a value.
  const message = error instanceof InputError ? error.message : "The input is not laid out as Pulumi writes it.";
  process.stderr.write(`error: ${message}\n`, () => process.exit(BAD_INPUT));
});
