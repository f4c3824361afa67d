import type { Project } from "../pulumi/host/project";
import { diffOf, type FileEdit } from "../source/file-edits";
import { InputError } from "../util/input-error";
import { isConfirmedAlready, type Invocation } from "./invocation";
import { agrees, canAsk } from "./prompts";

/** Shows the edits, and throws unless the user agrees to them. */
export async function confirmEdits(
  invocation: Invocation,
  { root }: Project,
  edits: readonly FileEdit[],
): Promise<void> {
  if (edits.length === 0) return;
  process.stdout.write(`${diffOf(edits, root)}\n`);
  if (isConfirmedAlready(invocation)) return;
  if (!canAsk(invocation))
    throw new InputError("No file was changed, because there is no terminal to ask on. If you mean it, add --yes.");
  if (!(await agrees("Do you want to make this change?"))) throw new InputError("No file was changed.");
}
