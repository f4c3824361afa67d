import assert from "node:assert/strict";
import { checkChange, type ResourceSpec } from "../../lib/testing";
import { ignoreChangesCode, languageOf, LANGUAGES, type Language } from "../../lib/wording/code";

const db = (name: string, parent?: string) => ({
  type: "aws:rds/instance:Instance",
  name,
  parent,
  inputs: { identifier: "x" },
});
const store = (type: string) => ({ type, name: "store", component: true });

async function alias(before: ResourceSpec[], after: ResourceSpec[], language: Language) {
  const { findings } = await checkChange({ before, after, language });
  return /^To keep it: (?:run .*?, or )?add to the options of \S+: (.*)$/m.exec(findings[0].message)?.[1];
}

const DB_URN = "::project::aws:rds/instance:Instance::a";
const CHILD_URN = "::project::x:y:Store$aws:rds/instance:Instance::a";
const PARENT = '"::project::x:y:Store::store"';

const ALIASES: Record<string, { before: ResourceSpec[]; after: ResourceSpec[] } & Record<Language, string>> = {
  "a new name": {
    before: [db("a")],
    after: [db("b")],
    nodejs: 'aliases: [{ name: "a" }]',
    python: 'aliases=[pulumi.Alias(name="a")]',
    go: 'pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String("a")}})',
    dotnet: 'Aliases = { new Pulumi.Alias { Name = "a" } }',
    java: `.aliases(Alias.withUrn("urn:pulumi:" + ctx.stackName() + "${DB_URN}"))`,
    yaml: `aliases: ["urn:pulumi:dev${DB_URN}"]`,
  },
  "a new type": {
    before: [store("x:y:Store"), db("a", "store")],
    after: [store("x:y:Shop"), db("a", "store")],
    nodejs: 'aliases: [{ type: "x:y:Store" }]',
    python: 'aliases=[pulumi.Alias(type_="x:y:Store")]',
    go: 'pulumi.Aliases([]pulumi.Alias{{Type: pulumi.String("x:y:Store")}})',
    dotnet: 'Aliases = { new Pulumi.Alias { Type = "x:y:Store" } }',
    java: `.aliases(Alias.withUrn("urn:pulumi:" + ctx.stackName() + ${PARENT}))`,
    yaml: 'aliases: ["urn:pulumi:dev::project::x:y:Store::store"]',
  },
  "a new name and a first parent": {
    before: [db("a")],
    after: [store("x:y:Store"), db("b", "store")],
    nodejs: 'aliases: [{ name: "a", parent: pulumi.rootStackResource }]',
    python: 'aliases=[pulumi.Alias(name="a", parent=pulumi.ROOT_STACK_RESOURCE)]',
    go: 'pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String("a"), NoParent: pulumi.Bool(true)}})',
    dotnet: 'Aliases = { new Pulumi.Alias { Name = "a", NoParent = true } }',
    java: `.aliases(Alias.withUrn("urn:pulumi:" + ctx.stackName() + "${DB_URN}"))`,
    yaml: `aliases: ["urn:pulumi:dev${DB_URN}"]`,
  },
  "a former parent": {
    before: [store("x:y:Store"), db("a", "store")],
    after: [db("a")],
    nodejs: `aliases: [{ parent: "urn:pulumi:" + pulumi.getStack() + ${PARENT} }]`,
    python: `aliases=[pulumi.Alias(parent="urn:pulumi:" + pulumi.get_stack() + ${PARENT})]`,
    go: `pulumi.Aliases([]pulumi.Alias{{ParentURN: pulumi.URN("urn:pulumi:" + ctx.Stack() + ${PARENT})}})`,
    dotnet: `Aliases = { new Pulumi.Alias { ParentUrn = "urn:pulumi:" + Pulumi.Deployment.Instance.StackName + ${PARENT} } }`,
    java: `.aliases(Alias.withUrn("urn:pulumi:" + ctx.stackName() + "${CHILD_URN}"))`,
    yaml: `aliases: ["urn:pulumi:dev${CHILD_URN}"]`,
  },
};

describe("code in advice", () => {
  for (const [title, expected] of Object.entries(ALIASES)) {
    it(`spells the alias for ${title} in each language`, async () => {
      for (const language of LANGUAGES) {
        assert.equal(await alias(expected.before, expected.after, language), expected[language]);
      }
    });
  }

  it("spells ignoreChanges in each language, with Pulumi's property names", () => {
    const entries = String.raw`"dbName", "tags[\"a.b\"]"`;
    assert.deepEqual(
      LANGUAGES.map((language) => ignoreChangesCode([["dbName"], ["tags", "a.b"]], language)),
      [
        `ignoreChanges: [${entries}]`,
        `ignore_changes=[${entries}]`,
        `pulumi.IgnoreChanges([]string{${entries}})`,
        `IgnoreChanges = { ${entries} }`,
        `.ignoreChanges(${entries})`,
        `ignoreChanges: [${entries}]`,
      ],
    );
  });

  it("keeps an awkward name whole, on one line", async () => {
    const name = `a::b "c" \\ \n\u001b[31m<{%fg%}>${"long".repeat(100)}`;
    const code = (await alias([db(name)], [db("b")], "nodejs")) ?? "";
    assert.deepEqual(new Function(`return { ${code} }`)(), { aliases: [{ name }] });
    assert.doesNotMatch(code, /\p{Cc}|<\{%/u);
  });

  it("keeps YAML from reading a name as an expression", async () => {
    assert.match((await alias([db("${a}$$b")], [db("b")], "yaml")) ?? "", /::\$\$\{a\}\$\$\$b"\]$/);
  });

  it("falls back on TypeScript for a runtime that it does not know", () => {
    assert.deepEqual(["python", "bun", undefined].map(languageOf), ["python", "nodejs", "nodejs"]);
  });
});
