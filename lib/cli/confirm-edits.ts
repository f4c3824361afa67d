import type { Project } from "../pulumi/host/project";
import { diffOf, type FileEdit } from "../source/file-edits";
import { InputError } from "../util/input-error";
import type { Invocation } from "./invocation";
import { confirms } from "./prompts";

/** Shows the edits, and throws unless the user agrees to them. */
export async function confirmEdits(
  invocation: Invocation,
  { root }: Project,
  edits: readonly FileEdit[],
): Promise<void> {
  if (edits.length === 0) return;
  process.stdout.write(`${diffOf(edits, root)}\n`);
  if (!(await confirms(invocation, "Do you want to make this change?", "No file was changed")))
    throw new InputError("No file was changed.");
}
