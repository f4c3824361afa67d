import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** Gives each test of the suite a directory and an environment of its own. */
export function useScratch() {
  const saved = process.env;
  const scratch = {
    dir: "",
    /** Writes an executable file, and returns its path. */
    write(name: string, text = "") {
      const file = path.join(scratch.dir, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text, { mode: 0o755 });
      return file;
    },
  };
  beforeEach(() => {
    scratch.dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-")));
    process.env = {};
  });
  afterEach(() => {
    process.env = saved;
    fs.rmSync(scratch.dir, { recursive: true });
  });
  return scratch;
}
