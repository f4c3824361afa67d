import assert from "node:assert/strict";
import { checkChange, unknown, type ResourceSpec } from "../../lib/testing";
import { LANGUAGES, type Language } from "../../lib/wording/code";

const db = (name: string, inputs = {}, rest = {}): ResourceSpec => ({
  ...{ type: "aws:rds/instance:Instance", name, inputs: { identifier: name, ...inputs } },
  ...rest,
});
const origins = (...hosts: string[]) => ({ origins: hosts.map((host) => ({ host, path: host })) });
const ignoring = { ignoreChanges: ["origins[*].path"] };

/** One accident for each piece of advice that names an option. */
const scenario = {
  before: [
    db("removed", { a: 1, b: 2 }, { imported: true }),
    db("edited", { size: 1 }, { replaceOnChanges: ["size"] }),
    db("respelt", { zone: "A" }),
    db("shifted", origins("a", "b"), ignoring),
    db("read", {}, { read: true, outputs: { arn: "known" } }),
  ],
  after: [
    db("edited", { size: 2 }, { ignoreChanges: ["Identifier"] }),
    db("respelt", { zone: "a" }),
    db("shifted", origins("b", "a"), ignoring),
    db("read", {}, { outputs: { arn: unknown() } }),
  ],
  replaceOn: { "*": ["zone"] },
  config: { "require-protect": "advisory" },
};

const SPELLINGS: Record<Language, string[]> = {
  nodejs: [
    "retainOnDelete: true",
    "protect: true",
    "The ignoreChanges entry",
    "option replaceOnChanges",
    "option import,",
  ],
  python: [
    "retain_on_delete=True",
    "protect=True",
    "The ignore_changes entry",
    "option replace_on_changes",
    "option import_,",
  ],
  go: [
    "pulumi.RetainOnDelete(true)",
    "pulumi.Protect(true)",
    "The pulumi.IgnoreChanges entry",
    "option pulumi.Import,",
  ],
  dotnet: [
    "RetainOnDelete = true",
    "Protect = true",
    "The IgnoreChanges entry",
    "option ReplaceOnChanges",
    "option ImportId,",
  ],
  java: [
    ".retainOnDelete(true)",
    ".protect(true)",
    "The ignoreChanges entry",
    "option replaceOnChanges",
    "option importId,",
  ],
  yaml: [
    "retainOnDelete: true",
    "protect: true",
    "The ignoreChanges entry",
    "option replaceOnChanges",
    "option import,",
  ],
};

describe("the options that advice names", () => {
  for (const language of LANGUAGES) {
    it(`are spelt as in ${language}`, async () => {
      const { findings } = await checkChange({ ...scenario, language });
      const text = findings.map(({ message }) => message).join("\n");
      for (const spelling of SPELLINGS[language]) assert.ok(text.includes(spelling), `${spelling} is not in:\n${text}`);
      if (["python", "go", "dotnet"].includes(language))
        assert.doesNotMatch(text, /ignoreChanges|retainOnDelete|replaceOnChanges/);
    });
  }
});
