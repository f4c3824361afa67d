// A bridged provider is asked about resources that do not exist yet, with a state that is made from their inputs.
import assert from "node:assert/strict";
import { realStack } from "../testbed/real/stack";
import { succeeded } from "./support/suite";

const PROGRAM = `
const fs = require("node:fs");
const pulumi = require("@pulumi/pulumi");
class Database extends pulumi.CustomResource {}
const make = (name, inputs) => new Database("depot:index/database:Database", name, inputs, { version: "1.0.0" });
fs.appendFileSync("runs", "x");
const turned = fs.readFileSync("runs").length % 2 === 0 ? ["b", "a", "c"] : ["c", "a", "b"];
make("list", { scripts: turned, password: pulumi.secret("hush") });
make("named", { name: "named-" + Date.now() });
make("tagged", { tags: { at: new Date().toISOString() } });
const set = make("quiet-set", { zones: turned, name: undefined });
make("quiet-dependent", { tags: { of: set.name } });
`;

describe("what changes on every run, on SDKv2", () => {
  it("costs what the provider says, in order, in a preview and in an update", async () => {
    const stack = (await realStack("depot")).program(PROGRAM);
    try {
      const ordered = JSON.parse((await stack.replaceGuard(["order", "--format=json"])).stdout);
      for (const { findings } of [ordered, succeeded(await stack.preview()), succeeded(await stack.up())]) {
        const costs = findings.map(({ message }) => / of (\S+) \(.*will (\w+) it/s.exec(message)?.slice(1).join(" "));
        assert.deepEqual(costs.sort(), ["list replace", "named replace", "tagged update"], JSON.stringify(findings));
      }
    } finally {
      stack.dispose();
    }
  });
});
