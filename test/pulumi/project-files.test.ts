import assert from "node:assert/strict";
import path from "node:path";
import { stackConfigFiles } from "../../lib/pulumi/host/project";
import { mayImport } from "../../lib/pulumi/host/source-scan";
import { projectsOnDisk } from "../source/project";

describe("the files of a project", () => {
  const projectWith = projectsOnDisk();

  it("hold the config of its stacks where stackConfigDir says", () => {
    const { root, at } = projectWith("nodejs\nstackConfigDir: stacks", {
      "Pulumi.stray.yaml": "",
      "stacks/Pulumi.eu.prod.yaml": "",
      "stacks/Pulumi.dev.json": "",
    });
    assert.deepEqual(Object.fromEntries(stackConfigFiles(root)), {
      dev: at("stacks/Pulumi.dev.json"),
      "eu.prod": at("stacks/Pulumi.eu.prod.yaml"),
    });
  });

  for (const [directory, isSearched] of Object.entries({
    ".": true,
    "infra/db": true,
    vendor: false,
    "infra/node_modules": false,
    ".git": false,
    target: false,
  })) {
    it(`are ${isSearched ? "" : "not "}searched for the import option in ${directory}`, async () => {
      const { project } = projectWith("go", { [path.join(directory, "db.go")]: "pulumi.Import(id)" });
      assert.equal(await mayImport(project), isSearched);
    });
  }
});
