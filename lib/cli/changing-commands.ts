import type { Command } from "commander";
import { finish } from "./formats";
import { runAction } from "./github/action";
import { readInvocation } from "./invocation";
import { OPERATIONS } from "./operations";

const DESCRIPTIONS: Record<keyof typeof OPERATIONS, string> = {
  preview: "pulumi preview with this pack, judged by the engine's own plan",
  up: "pulumi up with this pack, judged by the engine's own plan",
  destroy: "judge the preview of pulumi destroy, then destroy",
};

/** The flags are Pulumi's, so they are read by its rules and not by Commander's. */
const SETTINGS_HELP = `
Settings:
  --policy-pack-config <file>  the settings, as Pulumi takes them
  --config <file>              the same; key=value goes on to Pulumi`;

/** The commands that run a preview or an operation of Pulumi's. */
export function addChangingCommands(program: Command): void {
  for (const name of Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[]) {
    program
      .command(name)
      .description(DESCRIPTIONS[name])
      .argument("[pulumi-flags...]", `passed on to pulumi ${name}`)
      .allowUnknownOption()
      .addHelpText("after", SETTINGS_HELP)
      .action(async (args: string[]) => {
        const { code } = await OPERATIONS[name](readInvocation(args));
        finish({ output: "", code });
      });
  }

  program.command("github-action", { hidden: true }).action(async () => {
    finish({ output: "", code: await runAction() });
  });
}
