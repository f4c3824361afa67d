// `replace-guard fix --prune`: drops the moves that every stack of the project has made.
import { isObject } from "../../properties/value";
import { exportOf } from "../../pulumi/guarded/deployed-stack";
import type { Project } from "../../pulumi/host/project";
import { parsePrinted } from "../../pulumi/json-file";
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

export async function prune(invocation: Invocation, project: Project): Promise<Outcome> {
  const file = openGeneratedFile(project);
  const { moves } = file.contents;
  if (moves.length === 0) return { output: "There are no moves to prune.\n", code: EXIT.clean };

  const ask = askingIn(invocation);
  const stacks = parsePrinted(
    await ask(["stack", "ls", "--json", "--non-interactive"]),
    "The output of pulumi stack ls",
  );
  const names = (Array.isArray(stacks) ? stacks : [])
    .filter(isObject)
    .flatMap(({ name }) => (typeof name === "string" ? [name] : []));
  if (names.length === 0)
    throw new InputError(
      "This backend has no stack of the project, so nothing was pruned. pulumi whoami -v shows which it is.",
    );

  const needed = new Set<Move>();
  const behind: string[] = [];
  for (const name of names) {
    const { state } = await exportOf(ask, name);
    const deployed = new Set(state.resources.map(({ urn }) => resourceKey(urn)));
    const own = moves.filter((move) => isNeededBy(deployed, move));
    for (const move of own) needed.add(move);
    if (own.length > 0) behind.push(word(name));
  }

  const pruned = moves.length - needed.size;
  const edits = pruned === 0 ? [] : file.editsFor({ ...file.contents, moves: [...needed] }).edits;
  await confirmEdits(invocation, project, edits);
  await tryEdits(edits, () => Promise.resolve(true));
  const kept = needed.size > 0 ? ` Kept ${needed.size}, for ${listed(behind)}.` : "";
  return {
    output: `Read ${counted(names.length, "stack")}, and pruned ${counted(pruned, "move")}.${kept}\n`,
    code: EXIT.clean,
  };
}
