// `replace-guard fix`: makes the edits that findings ask for, and keeps them only if a second preview bears them out.
import { relative } from "node:path";
import type { Pair } from "../../model/change";
import { requireProject, type Project } from "../../pulumi/host/project";
import { effectOf, movesIn, type Effect, type ReviewedPlan } from "../../review/renames/moves";
import { resourceKey } from "../../source/contents";
import { tryEdits } from "../../source/file-edits";
import { openGeneratedFile, type GeneratedFile } from "../../source/generated-file";
import { withMoves } from "../../source/moves";
import { respell } from "../../source/respell";
import { sourceFiles } from "../../source/source-files";
import { InputError } from "../../util/input-error";
import { entryLeftLine, summaryOf, tieLines } from "../../wording/fix-report";
import { asText } from "../../wording/report";
import { listed, names, quoted, word } from "../../wording/text";
import { confirmEdits } from "../confirm-edits";
import { EXIT, type Outcome } from "../formats";
import type { Invocation } from "../invocation";
import { validConfigFrom } from "../settings";
import { agreedSpellings, deadEntriesIn } from "./entries";
import { previewerOf } from "./previewer";
import { prune } from "./prune";

export interface FixOptions {
  readonly move?: readonly string[];
  readonly prune?: boolean;
}

interface Job {
  readonly invocation: Invocation;
  readonly project: Project;
  readonly file: GeneratedFile;
  readonly before: ReviewedPlan;
  readonly preview: () => Promise<ReviewedPlan | undefined>;
  readonly pairs: readonly Pair[];
  readonly respelt: ReturnType<typeof respell>;
}

interface Result {
  readonly isDone: boolean;
  readonly lines: readonly string[];
}

function editsOf({ file, before, pairs, respelt }: Job, remote: ReadonlySet<Pair>) {
  if (pairs.length === 0) return { edits: respelt.edits };
  const moves = pairs.map((pair) => ({
    old: resourceKey(pair.old.urn),
    new: resourceKey(pair.next.urn),
    isRemote: remote.has(pair),
  }));
  const declared = new Set(before.plan.goals.map(({ urn }) => resourceKey(urn)));
  const contents = { ...file.contents, moves: withMoves(file.contents.moves, moves, declared) };
  return file.editsFor(contents, respelt.edits);
}

function problemsOf({ unmoved, stripped, newlyLost, newFindings }: Effect, stillDead: readonly string[]): string[] {
  return [
    unmoved.length > 0 &&
      `The alias did not reach ${names(unmoved.map(({ next }) => next))}. The generated file must be loaded before any resource is declared.`,
    stripped.length > 0 &&
      `Pulumi's SDK would drop other options of ${names(stripped.map(({ next }) => next))}. Add those aliases by hand.`,
    newlyLost.length > 0 && `The edit would delete or replace ${names(newlyLost)}.`,
    stillDead.length > 0 && `The program still has ${listed(stillDead.map(quoted))}.`,
    newFindings.length > 0 &&
      `${asText(newFindings)}Change one thing at a time: move it first, and edit it in a later update.`,
  ].filter((line) => line !== false);
}

/** `remote` are the moves that an earlier try did not reach. */
async function attempt(job: Job, remote: ReadonlySet<Pair> = new Set()): Promise<Result> {
  const { invocation, project, file, pairs, respelt } = job;
  const { edits, lineToAdd } = editsOf(job, remote);
  await confirmEdits(invocation, project, edits);
  const summary = summaryOf(pairs.length, respelt.done.size);

  if (lineToAdd !== undefined || file.needsBuild) {
    await tryEdits(edits, () => Promise.resolve(true));
    const steps = [
      lineToAdd &&
        `Load ${word(relative(project.root, file.path))} before any resource is declared, with this line: ${lineToAdd}`,
      file.needsBuild && "Build the program.",
    ].filter((step) => typeof step === "string");
    return { isDone: false, lines: [`Wrote ${summary}, not yet checked.`, ...steps, "Then run this command again."] };
  }

  let effect: Effect | undefined;
  let problems = ["The preview of the edited program failed, for the reason above."];
  const isKept = await tryEdits(edits, async () => {
    const after = await job.preview();
    if (!after) return false;
    effect = effectOf(pairs, job.before, after);
    problems = problemsOf(
      effect,
      [...deadEntriesIn(after).keys()].filter((entry) => respelt.done.has(entry)),
    );
    return problems.length === 0;
  });
  const { unmoved = [], stillReplaced = [] } = effect ?? {};
  if (isKept) {
    const replaced =
      stillReplaced.length > 0 ? [`Replaced all the same, since an input changes too: ${names(stillReplaced)}.`] : [];
    return {
      isDone: true,
      lines: [`Made ${summary}, and a second preview bears that out. Commit the changes.`, ...replaced],
    };
  }
  // Nothing in a plan tells a remote component from any other. Its children are those that the first kind of alias missed.
  if (remote.size === 0 && unmoved.length > 0 && unmoved.every(({ next }) => resourceKey(next.urn).includes("$"))) {
    process.stdout.write("Some of the resources may be in a remote component. Trying a transform for those.\n\n");
    return attempt(job, new Set(unmoved));
  }
  return { isDone: false, lines: [...problems, "Every file is as it was."] };
}

export async function fix(invocation: Invocation, options: FixOptions): Promise<Outcome> {
  const [stray] = invocation.positionals;
  if (stray !== undefined)
    throw new InputError(`fix takes no argument such as ${quoted(stray)}. To name a move, give --move OLD=NEW.`);
  if (options.prune && options.move)
    throw new InputError("--prune only removes moves. Give --move in a run of its own.");
  const project = requireProject(invocation.directory);
  if (options.prune) return prune(invocation, project);

  const config = validConfigFrom(invocation.settingsFile);
  const file = openGeneratedFile(project);
  const { target, stackTags, preview } = await previewerOf(invocation, project, config);
  const before = await preview();
  if (!before) throw new InputError("Pulumi's preview failed, so nothing was changed.");

  const { pairs, ties } = movesIn(before, { config, stackTags, named: options.move });
  const agreed = agreedSpellings(before);
  const respelt = respell(sourceFiles(project), agreed);
  const left = [
    ...tieLines(ties, target),
    ...[...deadEntriesIn(before)]
      .filter(([entry]) => !respelt.done.has(entry))
      .map(([entry, [{ meant }]]) => entryLeftLine(entry, meant, agreed.has(entry))),
  ];
  const { isDone, lines } =
    pairs.length + respelt.edits.length > 0
      ? await attempt({ invocation, project, file, before, preview, pairs, respelt })
      : {
          isDone: true,
          lines: [left.length > 0 ? "Nothing was changed." : "There is no rename or dead ignoreChanges entry to fix."],
        };
  const output = [...lines, ...left].map((line) => `${line}\n`).join("");
  return { output, code: isDone && left.length === 0 ? EXIT.clean : EXIT.blocked };
}
