// Prints the counts when all suites have run.
import type { Edit } from "./edit";
import type { Mode, Score } from "./score";

const entries: { provider: string; mode: Mode; edits: Edit[]; score: Score }[] = [];

export const record = (entry: (typeof entries)[number]) => entries.push(entry);

function count(group: typeof entries) {
  const edits = group.flatMap((entry) => entry.edits);
  const types = new Set(edits.flatMap((edit) => edit.before.map(({ type }) => type)));
  const keys = Object.keys(group[0].score) as (keyof Score)[];
  const totals = keys.map((key) => [key, group.flatMap(({ score }) => score[key]).length]);
  return { edits: edits.length, types: types.size, ...Object.fromEntries(totals) };
}

after(() => {
  for (const mode of new Set(entries.map((entry) => entry.mode))) {
    const group = entries.filter((entry) => entry.mode === mode);
    console.log(`\nThe pack against the engine, in ${mode}:`);
    console.table({ ...Object.fromEntries(group.map((entry) => [entry.provider, count([entry])])), all: count(group) });
    for (const key of ["limits", "possible"] as const) {
      console.log(`${key}: ${group.flatMap(({ score }) => score[key]).join(", ") || "none"}`);
    }
  }
});
