// Prints the counts when all suites have run.

/** By table and then by provider: the names of the resources or edits under each heading. */
const tables = new Map<string, Record<string, Record<string, string[]>>>();

/** Headings with no more names than this have them printed. */
const FEW = 15;

export function record(table: string, provider: string, names: Record<string, string[]>) {
  tables.set(table, { ...tables.get(table), [provider]: names });
}

const counted = (names: Record<string, string[]>) =>
  Object.fromEntries(Object.entries(names).map(([heading, list]) => [heading, list.length]));

after(() => {
  for (const [table, byProvider] of tables) {
    const rows = Object.values(byProvider);
    const all = Object.fromEntries(
      Object.keys(rows[0]).map((heading) => [heading, rows.flatMap((row) => row[heading])]),
    );
    console.log(`\n${table}:`);
    console.table(
      Object.fromEntries(Object.entries({ ...byProvider, all }).map(([name, row]) => [name, counted(row)])),
    );
    for (const [heading, names] of Object.entries(all)) {
      if (names.length > 0 && names.length <= FEW) console.log(`${heading}: ${names.join(", ")}`);
    }
  }
});
