import { MAX_STATE_MB } from "../../model/oracle";
import type { Ended, Stopped } from "../../pulumi/host/child";
import { previewLimits } from "../../pulumi/preview/run-preview";
import { InputError } from "../../util/input-error";

/** One stack or project has no verdict. The others go on. */
export class StackFailure extends InputError {
  /** `pulumiSaid` is for standard error, as in any other command. It may quote a value, so no report holds it. */
  constructor(
    message: string,
    readonly pulumiSaid = "",
  ) {
    super(message);
  }
}

export function failureOf(ended: Ended | Stopped, command: string, errors: readonly string[] = []): StackFailure {
  if (ended === "too-large") return new StackFailure(`pulumi ${command} printed more than ${MAX_STATE_MB} MB.`);
  if (ended === "timeout") {
    const seconds = previewLimits().timeoutMs / 1000;
    return new StackFailure(
      `pulumi ${command} did not end within ${seconds} s. REPLACE_GUARD_PREVIEW_TIMEOUT gives it more seconds.`,
    );
  }
  const said = [...errors, ended.errorOutput ?? ""].join("\n");
  if (said.includes("incorrect passphrase")) return new StackFailure("It has another passphrase.");
  if (said.includes("PULUMI_CONFIG_PASSPHRASE_FILE"))
    return new StackFailure(
      "It needs a passphrase, in PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE.",
      said,
    );
  return new StackFailure(`pulumi ${command} failed. The log says why.`, said);
}

export function outputOf(ended: Ended | Stopped, command: string): string {
  if (typeof ended === "string" || ended.code !== 0) throw failureOf(ended, command);
  return ended.output;
}
