// Changes several files so that either all of them change or none does.
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { startChild } from "../pulumi/host/child";
import { InputError } from "../util/input-error";
import { inert, word } from "../wording/text";
import { readSource } from "./source-files";

export interface FileEdit {
  readonly path: string;
  /** Undefined for a new file. */
  readonly before?: string;
  readonly after: string;
  /** What the diff shows, where the whole lines may hold a property's value. */
  readonly shown?: readonly string[];
}

/** So many equal lines in a row end a change. Fewer would match any two rows of a table. */
const CONTEXT = 3;

/** Marks the lines of each side that the other lacks. It looks for the nearest place at which the two agree again. */
function changedLines({ before, after }: FileEdit): string[] {
  const [olds = [], news = []] = [before, after].map((text) => text?.trimEnd().split(/\r?\n/) ?? []);
  const runAt = (lines: readonly string[], at: number) => lines.slice(at, at + CONTEXT).join("\n");
  const marked: string[][] = [];
  for (let [old, next] = [0, 0]; old < olds.length || next < news.length;) {
    let [removed, added] = [0, 0];
    const [seenOld, seenNew] = [new Map<string, number>(), new Map<string, number>()];
    for (let ahead = 0; olds[old] !== news[next]; ahead++) {
      const [left, right] = [runAt(olds, old + ahead), runAt(news, next + ahead)];
      if (!seenOld.has(left)) seenOld.set(left, ahead);
      if (!seenNew.has(right)) seenNew.set(right, ahead);
      const meeting = seenNew.has(left) ? left : seenOld.has(right) ? right : undefined;
      if (meeting === undefined) continue;
      [removed, added] = [seenOld.get(meeting) ?? 0, seenNew.get(meeting) ?? 0];
      break;
    }
    if (removed + added === 0) [old, next] = [old + 1, next + 1];
    else {
      marked.push(
        [`@@ line ${next + 1}`],
        olds.slice(old, (old += removed)).map((line) => `-${line}`),
      );
      marked.push(news.slice(next, (next += added)).map((line) => `+${line}`));
    }
  }
  return marked.flat();
}

export function diffOf(edits: readonly FileEdit[], root: string): string {
  const lines = edits.flatMap((edit) => [
    `${edit.before === undefined ? "New file" : "Edit"} ${word(relative(root, edit.path))}`,
    ...(edit.shown ?? changedLines(edit)).map((line) => inert(line.replaceAll("\t", "    "))),
    "",
  ]);
  return lines.join("\n");
}

// A process of its own puts the files back, so that it happens even if this one is killed. It holds the old text in memory,
// and acts when its input ends. It leaves alone a file that somebody else has changed since.
const RESTORER = `
const fs = require("node:fs");
let input = "";
process.stdin.setEncoding("utf8").on("data", (text) => {
  input += text;
  if (text.endsWith("\\n")) process.stdout.write("ready");
});
process.stdin.on("end", () => {
  for (const { path, before, after } of JSON.parse(input)) {
    try {
      const now = fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined;
      if (now === before || !after.startsWith(now)) continue;
      if (before === undefined) fs.rmSync(path);
      else fs.writeFileSync(path, before);
    } catch {}
  }
});`;

const isAsBefore = ({ path, before }: FileEdit) => (existsSync(path) ? readSource(path) : undefined) === before;

/** Makes the edits, and keeps them only if `check` says true. */
export async function tryEdits(edits: readonly FileEdit[], check: () => Promise<boolean>): Promise<boolean> {
  const stale = edits.find((edit) => !isAsBefore(edit));
  if (stale) throw new InputError(`${word(stale.path)} changed in the meantime. Run the command again.`);

  const { process: restorer, exited } = startChild(process.execPath, ["-e", RESTORER], {
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  });
  restorer.stdin?.on("error", () => undefined).write(`${JSON.stringify(edits)}\n`);
  const isReady = restorer.stdout && (await Promise.race([once(restorer.stdout, "data"), exited.then(() => false)]));
  if (!isReady)
    throw new InputError("No file was changed, because the process that would put them back did not start.");
  let isKept = false;
  try {
    for (const { path, after } of edits) writeFileSync(path, after);
    isKept = await check();
    return isKept;
  } finally {
    if (isKept) restorer.kill("SIGKILL");
    else restorer.stdin?.end();
    await exited;
    for (const { path } of isKept ? [] : edits.filter((edit) => !isAsBefore(edit)))
      process.stderr.write(`${word(path)} was not put back: something else has changed it, or it cannot be written.\n`);
  }
}
