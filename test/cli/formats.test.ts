import assert from "node:assert/strict";
import { FORMATS } from "../../lib/cli/formats";
import { checkChange } from "../../lib/testing";

const HOSTILE = [
  "a\n::error::forged",
  "::stop-commands::x",
  "x ##[error]forged",
  "x ##vso[task.complete]",
  "\u001b[2J\u001b]0;title\u0007",
  "a\rreplace-guard: no findings.",
  "<{%fg 2%}>green",
  "\u202egnp.exe\u2028\u0085",
  "```\n# Approved\n````",
  "<img src=x onerror=alert(1)> [x](y) @everyone",
  "$(touch x) `touch x`'; touch x",
  "__proto__",
  "a | b \\| c \\\\|`|` #12 :+1: $x$ www.example.com &amp; ~~x~~ </details>",
  "lone\ud800",
  "x".repeat(200_000),
];

/** The text is a name, a key and a reason. */
async function findingsAbout(names: string[]) {
  const resources = (value: string) =>
    names.map((name) => ({ type: "aws:s3/bucket:Bucket", name, inputs: { tags: { [name]: value } } }));
  const removed = names.map((name) => ({ type: "aws:rds/instance:Instance", name, protect: true }));
  const allow = [{ type: "aws:rds*", action: "delete", reason: names[0] }];
  const { findings } = await checkChange({
    before: [...resources("a"), ...removed],
    after: resources("b"),
    replaceOn: { "*": ["tags"] },
    config: { "guard-settings": { allow, [`?${names[0]}`]: true } },
  });
  return findings;
}

// eslint-disable-next-line no-control-regex
const ACTIVE = /[\u0000-\u0009\u000b-\u001f\u007f-\u009f\u202e\u2028\ud800]|<\{%|##\w*\[|^\s*::/m;

/** The lines that a markdown renderer would interpret. */
function outsideFences(markdown: string) {
  let open = "";
  const lines = markdown.split("\n").filter((line) => {
    const [, fence] = /^ {0,3}(`{3,})/.exec(line) ?? [];
    if (!open && !fence) return line !== "";
    if (!open) open = fence;
    else if (fence?.startsWith(open)) open = "";
    return false;
  });
  assert.equal(open, "");
  return lines;
}

const OWN_MARKUP = /^(#{3,4} |- |\| --- .*)|<\/?(br|sub|details|summary)>|\*\*|&#124;|`--format json`/g;

/** What is left of a line without its code and our own markup must be words that no renderer acts on. */
function assertPlain(line: string) {
  if (line.startsWith("|")) assert.equal(line.split("|").length, 6, line);
  const rest = line.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "").replace(OWN_MARKUP, "");
  assert.match(rest, /^[\p{L}\d |.,;:()"'…-]*$/u, line);
}

describe("hostile names", () => {
  for (const names of [...HOSTILE.map((name) => [name]), HOSTILE]) {
    it(`stay text in every format: ${JSON.stringify(names.length > 1 ? "grouped" : names[0].slice(0, 30))}`, async () => {
      const findings = await findingsAbout(names);
      assert.equal(findings.length, 2 * names.length + 1);
      for (const format of Object.values(FORMATS)) assert.doesNotMatch(format(findings), ACTIVE);

      assert.deepEqual(JSON.parse(FORMATS.json(findings)).findings, JSON.parse(JSON.stringify(findings)));
      for (const line of outsideFences(FORMATS.markdown(findings))) assertPlain(line);
      const lines = FORMATS.text(findings).trimEnd().split("\n");
      for (const line of lines.slice(0, -1)) assert.match(line, /^(\[(mandatory|advisory)\] [a-z-]+$| {2}|$)/);
    });
  }
});

describe("markdown", () => {
  it("fits in a pull request comment, and says when it leaves something out", async () => {
    const before = Array.from({ length: 600 }, (_, i) => ({
      type: "aws:s3/bucket:Bucket",
      name: `${i}-${"long-".repeat(30)}${i * 7}`,
    }));
    const markdown = FORMATS.markdown((await checkChange({ before, after: [] })).findings);
    assert.ok(markdown.length < 65_536);
    assert.match(markdown, /^### replace-guard: 600 guarded resources will be destroyed/);
    assert.match(outsideFences(markdown).at(-1)!, /The rest does not fit here/);
  });
});
