// `replace-guard fix --prune`: drops the moves that every stack of the project has made.
import type { Project } from "../../pulumi/host/project";
import { resourceKey } from "../../source/contents";
import { tryEdits } from "../../source/file-edits";
import { openGeneratedFile } from "../../source/generated-file";
import { isNeededBy } from "../../source/moves";
import type { Move } from "../../source/moves-section";
import { InputError } from "../../util/input-error";
import { counted, listed, word } from "../../wording/text";
import { confirmEdits } from "../confirm-edits";
import { EXIT, type Outcome } from "../formats";
import type { Invocation } from "../invocation";
import { askingIn } from "../open-stack";
import { readProjectStacks } from "../project-stacks";

export async function prune(invocation: Invocation, project: Project): Promise<Outcome> {
  const file = openGeneratedFile(project);
  const { moves } = file.contents;
  if (moves.length === 0) return { output: "There are no moves to prune.\n", code: EXIT.clean };

  const needed = new Set<Move>();
  const behind: string[] = [];
  let stacks = 0;
  const unread = await readProjectStacks(project, askingIn(invocation), ({ stack, state }) => {
    const deployed = new Set(state.resources.map(({ urn }) => resourceKey(urn)));
    const own = moves.filter((move) => isNeededBy(deployed, move));
    for (const move of own) needed.add(move);
    if (own.length > 0) behind.push(word(stack));
    stacks++;
  });
  if (unread.length > 0)
    throw new InputError(
      `Nothing was pruned, because the state of ${listed(unread.map(word))} could not be read, and may still need the moves. ` +
        "pulumi whoami -v shows the backend. If a stack is gone, or is in another backend and has been updated, " +
        "move its config file away for this command.",
    );
  if (stacks === 0)
    throw new InputError(
      "This backend has no stack of the project, so nothing was pruned. pulumi whoami -v shows which it is.",
    );

  const pruned = moves.length - needed.size;
  const edits =
    pruned === 0 ? [] : file.editsFor({ ...file.contents, moves: moves.filter((move) => needed.has(move)) }).edits;
  await confirmEdits(invocation, project, edits);
  await tryEdits(edits, () => Promise.resolve(true));
  const kept = needed.size > 0 ? ` Kept ${needed.size}, for ${listed(behind.sort())}.` : "";
  return {
    output: `Read ${counted(stacks, "stack")}, and pruned ${counted(pruned, "move")}.${kept}\n`,
    code: EXIT.clean,
  };
}
