// Policies are not shown a resource's `import` option, and it can replace a resource without a trace in the preview.
// So a preview looks for that option in the project's source. A false alarm costs only the time of a second preview.
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { walk } from "./directories";
import type { Project } from "./project";

/** The option in TypeScript and YAML, Python, Go, C# and Java. The `import` statement of a language matches none. */
const IMPORT_OPTION = /\bimport["']?\]?\s*[:=]|\bimport_\b|\bImport\(|\b[iI]mportId\b/;

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|cs|fs|vb|java|kt|scala|ya?ml|json)$/;
const TOOL_FILE = /^(package(-lock)?|tsconfig)\.json$/;
const BUILD_OUTPUT = ["obj", "target"];

/** A project with more source than this is not searched to the end, and counts as one that may import. */
const MAX_FILES = 2000;

export async function mayImport({ root, programDirectory }: Project): Promise<boolean> {
  const listings = walk([root, programDirectory], ({ directory }) => BUILD_OUTPUT.includes(basename(directory)));
  let files = 0;
  for (const { directory, entries } of listings) {
    for (const entry of entries) {
      if (entry.isDirectory() || !SOURCE_FILE.test(entry.name) || TOOL_FILE.test(entry.name)) continue;
      if (++files > MAX_FILES || IMPORT_OPTION.test(await readFile(join(directory, entry.name), "utf8"))) return true;
    }
  }
  return false;
}
