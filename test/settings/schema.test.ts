import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { configOf, POLICIES } from "../../policies";
import { SCHEMA_FILE, settingsSchema } from "../../scripts/settings-schema";

// ESLint brings a validator of this draft with it.
const Ajv = createRequire(require.resolve("eslint"))("ajv");

const root = path.resolve(__dirname, "../..");
const read = (file: string) => fs.readFileSync(path.resolve(root, file), "utf8");
const filesIn = (dir: string, name: RegExp) =>
  fs
    .readdirSync(path.join(root, dir), { recursive: true, encoding: "utf8" })
    .filter((file) => name.test(file) && !file.includes("node_modules"))
    .map((file) => path.join(dir, file));

const schema = JSON.parse(JSON.stringify(settingsSchema()));
const validate = new Ajv({ strictKeywords: true }).compile(schema);

function hasMistake(config: unknown) {
  try {
    return configOf(config).mistakes.length > 0;
  } catch {
    return true;
  }
}

describe("config/settings.schema.json", () => {
  it("is what the policies declare", () => {
    const isCurrent = isDeepStrictEqual(JSON.parse(read(SCHEMA_FILE)), schema);
    assert.ok(isCurrent, "It is out of date. Run: npx tsx scripts/settings-schema.ts");
  });

  it("accepts the shipped configs, and those of the examples and the docs", () => {
    const names = ["all", ...POLICIES.map(({ name }) => name)];
    const files = [...filesIn("config", /(?<!schema)\.json$/), ...filesIn("examples", /policy\.json$/)];
    const inDocs = ["README.md", ...filesIn("docs", /\.md$/)]
      .flatMap((page) => [...read(page).matchAll(/^ *```json\n([^]*?)^ *```$/gm)].map(([, code]) => [page, code]))
      .filter(([, code]) => [...names, "policies"].some((name) => code.includes(`"${name}":`)));
    assert.ok(files.length > 2 && inDocs.length > 5);
    for (const [place, text] of [...files.map((file) => [file, read(file)]), ...inDocs])
      assert.ok(validate(JSON.parse(text)), `${place}: ${JSON.stringify(validate.errors)}`);
  });

  it("accepts every default, and gives each setting a description", () => {
    for (const { name, options } of POLICIES) {
      const defaults = Object.entries(options).map(([key, { fallback }]) => [key, fallback]);
      assert.ok(validate({ [name]: Object.fromEntries(defaults) }), name);
      for (const [key, option] of Object.entries(options)) assert.ok(option.schema.description, `${name}.${key}`);
    }
  });

  const shared = (settings: object) => ({ "guard-settings": settings });
  for (const retired of [{ askEngine: "when-unsure" }, { catalogue: 1 }, { catalogue: "latest" }]) {
    it(`accepts the retired ${JSON.stringify(retired)}, as the pack does`, () => {
      assert.ok(validate(shared(retired)) && !hasMistake(shared(retired)));
    });
  }

  const mistakes = [
    shared({ askEngine: "sometimes" }),
    shared({ catalogue: "newest" }),
    { $schema: "settings.schema.json" },
    { "no-guarded-replaces": "mandatory" },
    { "no-guarded-replace": "mandatroy" },
    { "no-guarded-replace": { skip: ["aws:*"] } },
    { all: { guard: [] } },
    { version: 3 },
    { version: 2, all: "advisory" },
    { version: 2, policies: { al: "advisory" } },
    { "possible-replace": { skip: [{ nmae: "db" }] } },
    { "stable-list-order": { sorted: [{ type: "aws:*" }] } },
    shared({ gaurd: [] }),
    shared({ guard: "aws:*" }),
    shared({ guard: ["orders-db"] }),
    shared({ unguard: [{}] }),
    shared({ unguard: [{ name: " " }] }),
    shared({ unguard: [{ class: "database" }] }),
    shared({ allow: [{ name: "db" }] }),
    shared({ allow: [{ name: "db", reason: "Scratch", action: "destroy" }] }),
    shared({ allow: [{ name: "db", reason: "Scratch", expires: "next week" }] }),
    shared({ approvals: { db: "Scratch" } }),
    shared({ allowOverride: "false" }),
  ];
  for (const config of mistakes) {
    it(`refuses ${JSON.stringify(config)}, as the pack does`, () => {
      assert.deepEqual({ schema: !validate(config), pack: hasMistake(config) }, { schema: true, pack: true });
    });
  }
});
