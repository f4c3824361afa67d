import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findProject } from "../../lib/pulumi/host/project";
import { openGeneratedFile } from "../../lib/source/generated-file";

/** Gives a maker of projects on disk, which are removed after the suite. */
export function projectsOnDisk() {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "source-")));
  after(() => fs.rmSync(top, { recursive: true }));
  return (runtime: string, files: Record<string, string | Buffer>) => {
    const root = fs.mkdtempSync(path.join(top, "project-"));
    const at = (name: string) => path.join(root, name);
    for (const [name, text] of Object.entries({ "Pulumi.yaml": `name: shop\nruntime: ${runtime}\n`, ...files })) {
      fs.mkdirSync(path.dirname(at(name)), { recursive: true });
      fs.writeFileSync(at(name), text);
    }
    const project = findProject(root)!;
    return {
      root,
      at,
      project,
      open: () => openGeneratedFile(project),
      read: (name: string) => fs.readFileSync(at(name), "utf8"),
    };
  };
}
