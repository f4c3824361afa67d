import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../pulumi/host/project";

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go)$/;
const NOT_THE_PROGRAM = /^(\.|(node_modules|vendor|__pycache__)$)/;
/** A directory that holds one of these is another project, or a Python environment. */
const ANOTHER_ROOT = /^(Pulumi\.(ya?ml|json)|pyvenv\.cfg)$/;

/** The project's own source files, in a fixed order. */
export function sourceFiles({ root, programDirectory }: Project): string[] {
  const tops = [root, programDirectory];
  const directories = new Set(tops);
  const files: string[] = [];
  for (const directory of directories) {
    const entries = readdirSync(directory, { withFileTypes: true }).filter(({ name }) => !NOT_THE_PROGRAM.test(name));
    if (!tops.includes(directory) && entries.some(({ name }) => ANOTHER_ROOT.test(name))) continue;
    for (const entry of entries) {
      if (entry.isDirectory()) directories.add(join(directory, entry.name));
      else if (entry.isFile() && SOURCE_FILE.test(entry.name)) files.push(join(directory, entry.name));
    }
  }
  return files.sort();
}

/** Undefined for a file in another encoding, whose other bytes an edit would spoil. A BOM is kept. */
export function readSource(path: string): string | undefined {
  const bytes = readFileSync(path);
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}
