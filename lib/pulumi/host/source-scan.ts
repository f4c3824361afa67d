// Policies are not shown a resource's `import` option, and it can replace a resource without a trace in the preview.
// So a preview looks for that option in the project's source. A false alarm costs only the time of a second preview.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Project } from "./project";

/** The option in TypeScript and YAML, Python, Go, C# and Java. The `import` statement of a language matches none. */
const IMPORT_OPTION = /\bimport["']?\]?\s*[:=]|\bimport_\b|\bImport\(|\b[iI]mportId\b/;

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|cs|fs|vb|java|kt|scala|ya?ml|json)$/;
const NOT_THE_PROGRAM = /^(\.|(node_modules|venv|__pycache__|obj|target|package(-lock)?\.json|tsconfig\.json)$)/;

/** A project with more source than this is not searched to the end, and counts as one that may import. */
const MAX_FILES = 2000;

export async function mayImport({ root, programDirectory }: Project): Promise<boolean> {
  const directories = new Set([root, programDirectory]);
  let files = 0;
  for (const directory of directories) {
    for (const entry of await readdir(directory, { withFileTypes: true })) {
      const path = join(directory, entry.name);
      if (NOT_THE_PROGRAM.test(entry.name)) continue;
      if (entry.isDirectory()) directories.add(path);
      else if (
        SOURCE_FILE.test(entry.name) &&
        (++files > MAX_FILES || IMPORT_OPTION.test(await readFile(path, "utf8")))
      )
        return true;
    }
  }
  return false;
}
