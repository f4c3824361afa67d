import { getSystemErrorMap } from "node:util";
import { debugLog } from "../pulumi/debug";
import { InputError } from "../util/input-error";
import { stackFrames } from "../util/stack-frames";
import { quoted } from "../wording/text";

/** What to tell the user of an error that ends a command. The text of an unforeseen one may quote a value. */
export function failureText(error: unknown): string {
  if (error instanceof InputError) return error.message;
  const { errno = 0, syscall, path } = error instanceof Error ? (error as NodeJS.ErrnoException) : {};
  const [, reason] = getSystemErrorMap().get(errno) ?? [];
  if (reason && syscall)
    return `The system refused ${syscall}${path === undefined ? "" : ` of ${quoted(path)}`}: ${reason}.`;
  debugLog()?.(`The command threw ${stackFrames(error)}`);
  return "This is a fault in replace-guard. Run again with REPLACE_GUARD_DEBUG=1, and report what that prints.";
}
