#!/usr/bin/env node
import { constants } from "node:os";
import { Command, CommanderError, Option } from "commander";
import { packageVersion } from "../pulumi/installation";
import { Interrupted } from "../util/interrupted";
import { LANGUAGES } from "../wording/code";
import { addChangingCommands } from "./changing-commands";
import { check, type CheckOptions } from "./check";
import { doctor, type DoctorOptions } from "./doctor";
import { failureText } from "./failure";
import { EXIT, finish } from "./formats";
import { addInspectingCommands } from "./inspecting-commands";
import { formatOption, takeSettings } from "./options";

const program = new Command("replace-guard")
  .description("Stops the replace nobody meant. Exit codes: 0 clean, 1 a mandatory finding, 2 bad input.")
  .version(packageVersion())
  .enablePositionalOptions()
  .exitOverride();

addChangingCommands(program);

takeSettings(program.command("check"))
  .description("run the policies on the output of pulumi preview --json")
  .argument("<file>", "the saved preview, or - for standard input")
  .addOption(formatOption())
  .addOption(
    new Option("--language <runtime>", "the language of the advice (default: that of Pulumi.yaml)").choices(LANGUAGES),
  )
  .option("-s, --stack <name>", "the stack to name in approval commands")
  .action(async (file: string, options: CheckOptions) => {
    finish(await check(file, options));
  });

addInspectingCommands(program);

takeSettings(program.command("doctor"))
  .description("check that the pack can work on this stack, and list what it guards")
  .option("-s, --stack <name>", "the stack (default: the selected one)")
  .action(async (options: DoctorOptions) => {
    finish(await doctor(options));
  });

// Each command exits with its own code. One whose input ends at a prompt never gets that far, and has done nothing.
process.exitCode = EXIT.badInput;

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : EXIT.badInput);
  // As a shell reports a command that a signal ended.
  if (error instanceof Interrupted) process.exit(128 + constants.signals[error.signal]);
  process.stderr.write(`error: ${failureText(error)}\n`, () => process.exit(EXIT.badInput));
});
