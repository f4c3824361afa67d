import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { walk } from "../pulumi/host/directories";
import { isProjectFile, type Project } from "../pulumi/host/project";

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go)$/;

const marksAnotherRoot = (entry: { name: string }) => isProjectFile(entry) || entry.name === "pyvenv.cfg";

/** The project's own source files, in a fixed order: none of another project below it, or of a Python environment. */
export function sourceFiles({ root, programDirectory }: Project): string[] {
  const listings = walk([root, programDirectory], ({ entries }) => entries.some(marksAnotherRoot));
  const files = [...listings].flatMap(({ directory, entries }) =>
    entries.filter((entry) => entry.isFile() && SOURCE_FILE.test(entry.name)).map(({ name }) => join(directory, name)),
  );
  return files.sort();
}

/** Undefined for a file in another encoding, whose other bytes an edit would spoil. A BOM is kept. */
export function readSource(path: string): string | undefined {
  const bytes = readFileSync(path);
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}
