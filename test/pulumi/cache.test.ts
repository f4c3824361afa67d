import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { CacheFile } from "../../lib/pulumi/cache";
import type { Provider } from "../../lib/pulumi/providers/provider";
import { loadSchema, Schemas } from "../../lib/pulumi/providers/schemas";

describe("the cache", () => {
  let home: string;
  beforeEach(() => (home = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-cache-"))));
  afterEach(() => fs.rmSync(home, { recursive: true }));

  const folder = () => path.join(home, "replace-guard", "schemas");
  const files = () => fs.readdirSync(folder()).map((name) => path.join(folder(), name));

  const SCHEMA = { resources: { "acme:index:App": { properties: { size: { type: "string" } } } } };
  const COMPACT = {
    value: { objects: { "acme:index:App": { size: "scalar" }, ">acme:index:App": {} }, replaceOnChanges: {} },
  };

  /** A stand-in for an installed provider, which counts how often it is asked. */
  function plugin({ kind = "binary", send = (): unknown => SCHEMA } = {}) {
    const binary = path.join(home, "pulumi-resource-acme");
    fs.writeFileSync(binary, "build 1");
    const provider = {
      request: { name: "acme", version: "1.0.0" },
      location: () => ({ kind, path: binary }),
      schema: async () => (state.fetches++, { value: send() }),
    };
    const state = {
      binary,
      partOf: (type) => new Schemas(home).of(provider as Provider, type),
      fetches: 0,
      load: (key = "acme") => loadSchema(provider as Provider, key, home),
    };
    return state;
  }

  it("fetches a schema once for each plugin, version and parameter", async () => {
    const acme = plugin();
    for (const key of ["one", "one", "two", "one", "two"]) assert.deepEqual(await acme.load(key), COMPACT);
    assert.equal(acme.fetches, 2);
  });

  it("keeps for each type all that it can reach, and nothing else", async () => {
    const refTo = (name) => ({ $ref: `#/types/acme:index:${name}` });
    const send = () => ({
      resources: {
        "acme:index:App": { properties: { rules: { type: "array", items: refTo("Rule"), replaceOnChanges: true } } },
        "acme:index:Other": { properties: { spare: refTo("Spare") } },
      },
      types: {
        "acme:index:Rule": { properties: { either: { oneOf: [refTo("Rule"), refTo("Port")] } } },
        "acme:index:Port": { properties: { number: { type: "integer" } } },
        "acme:index:Spare": { properties: { size: { type: "integer" } } },
      },
    });
    const acme = plugin({ send });
    const first = await acme.partOf("acme:index:App");
    assert.deepEqual(Object.keys(first.value.objects), [
      "acme:index:App",
      ">acme:index:App",
      "#acme:index:Rule",
      "#acme:index:Port",
    ]);
    assert.deepEqual(first.value.replaceOnChanges, { "acme:index:App": ["rules"] });
    assert.ok("#acme:index:Spare" in (await acme.partOf("acme:index:Other")).value.objects);

    const whole = files().find((file) => /Rule.*Spare|Spare.*Rule/.test(fs.readFileSync(file, "utf8")));
    fs.rmSync(whole);
    assert.deepEqual([await acme.partOf("acme:index:App"), acme.fetches], [first, 1]);
  });

  it("fetches again from another build of the same version", async () => {
    const acme = plugin();
    await acme.load();
    fs.writeFileSync(acme.binary, "a later build");
    await acme.load();
    assert.equal(acme.fetches, 2);
  });

  it("keeps nothing of a plugin that runs from source", async () => {
    assert.deepEqual(await plugin({ kind: "source" }).load(), COMPACT);
    assert.equal(fs.existsSync(folder()), false);
  });

  it("takes an answer that is no schema for a gap, and keeps nothing", async () => {
    for (const send of [() => JSON.parse("<html>"), () => null, () => ({ resources: { a: null } })]) {
      assert.ok("gap" in (await plugin({ send }).load()));
    }
    assert.equal(fs.existsSync(folder()), false);
  });

  const corruptions: [string, (text: string) => string][] = [
    ["empty", () => ""],
    ["cut short", (text) => text.slice(0, -5)],
    ["other JSON", () => "{}"],
    ["valid but altered", (text) => text.replace("size", "sise")],
  ];
  for (const [name, corrupt] of corruptions) {
    it(`gives the same result, and mends the file, when it is ${name}`, async () => {
      const acme = plugin();
      await acme.load();
      fs.writeFileSync(files()[0], corrupt(fs.readFileSync(files()[0], "utf8")));
      assert.deepEqual([await acme.load(), await acme.load()], [COMPACT, COMPACT]);
      assert.equal(acme.fetches, 2);
    });
  }

  it("gives the same result when its folder is read-only", async () => {
    fs.mkdirSync(folder(), { recursive: true });
    fs.chmodSync(folder(), 0o555);
    assert.deepEqual(await plugin().load(), COMPACT);
    fs.chmodSync(folder(), 0o755);
  });

  // Permissions do not stop root, and this does.
  it("gives the same result when its folder cannot be made", async () => {
    fs.writeFileSync(path.join(home, "replace-guard"), "");
    const acme = plugin();
    assert.deepEqual([await acme.load(), await acme.load()], [COMPACT, COMPACT]);
    assert.equal(acme.fetches, 2);
  });

  it("leaves no draft behind when it cannot replace the file", async () => {
    const acme = plugin();
    await acme.load();
    const [file] = files();
    fs.rmSync(file);
    fs.mkdirSync(file);
    assert.deepEqual(await acme.load(), COMPACT);
    assert.deepEqual(files(), [file]);
  });

  it("shows a reader only whole contents while other processes write", async function () {
    this.timeout(120_000);
    const size = 200_000;
    const file = new CacheFile<string>(home, "schemas", ["key"]);
    file.write("a".repeat(size));
    const script = `
      const [source, home, letter] = process.argv.slice(1);
      const file = new (require(source).CacheFile)(home, "schemas", ["key"]);
      for (let i = 0; i < 50; i++) file.write(letter.repeat(${size}));`;
    const args = ["--require", "tsx/cjs", "--eval", script, require.resolve("../../lib/pulumi/cache"), home];
    let writing = true;
    const writers = Promise.all(["b", "c"].map((letter) => promisify(execFile)(process.execPath, [...args, letter])));
    const done = writers.finally(() => (writing = false));

    const whole = new Set(["a", "b", "c"].map((letter) => letter.repeat(size)));
    for (; writing; await setImmediate()) assert.ok(whole.has(file.read()!));
    await done;
    assert.match(file.read()!, /^[bc]/);
    assert.equal(files().length, 1);
  });
});
