import assert from "node:assert/strict";
import fc from "fast-check";
import { parse } from "yaml";
import { withConfigEdit } from "../../lib/cli/approve/config-text";

const KEY = "replace-guard:approve-k3f9a1c07/replace/db/engine+subnet";
const adding = (text: string, reason = "CHG-1") => withConfigEdit(text, { set: new Map([[KEY, reason]]), remove: [] });
const removing = (text: string) => withConfigEdit(text, { set: new Map(), remove: [KEY] });

const COMMENTED = `# Production.
encryptionsalt: v1:abc

config:   # Ask Operations first.
    # The region.
    aws:region: 'eu-west-1'   # Not Ireland by chance.

    shop:motd: |
        Hello

        # Not a comment.
    shop:zones:
    - a
    - b

# Shared.
environment:
    - shop/prod
`;

describe("editing a stack's config file", () => {
  it("adds one line after the last entry, indented like the others", () => {
    assert.equal(adding(COMMENTED), COMMENTED.replace("    - b\n", `    - b\n    ${KEY}: "CHG-1"\n`));
  });

  const files = {
    "comments and blank lines": COMMENTED,
    "Windows line ends": COMMENTED.replaceAll("\n", "\r\n"),
    "a byte order mark": "\ufeffconfig:\n  shop:size: 3\n",
    "no line end at its end": "config:\n  shop:size: 3",
    "no config yet": "encryptionsalt: v1:abc\n",
    "nothing in it": "",
  };
  for (const [what, text] of Object.entries(files)) {
    it(`is undone exactly by a removal, in a file with ${what}`, () => {
      const added = adding(text)!;
      assert.equal((parse(added) as { config: object }).config[KEY], "CHG-1");
      assert.equal(removing(added), text);
    });
  }

  it("removes an entry that is quoted or secret, and keeps the comments around it", () => {
    const text = `config:\n  # Why.\n  "${KEY}":\n    secure: v1:abc\n  # Next.\n  shop:size: 3\n`;
    assert.equal(removing(text), "config:\n  # Why.\n  # Next.\n  shop:size: 3\n");
  });

  it("keeps any reason as text", () => {
    const isKept = (reason: string) => (parse(adding(COMMENTED, reason)!) as { config: object }).config[KEY] === reason;
    fc.assert(fc.property(fc.string({ unit: "binary" }), isKept), { seed: 1, examples: [["a\nconfig: {}"], ["no"]] });
  });

  it("declines a file that it cannot edit line by line", () => {
    for (const text of ["config: { 'shop:size': 3 }\n", '{"config":{}}', "config:\n\tshop:size: 3\n", "- a\n"])
      assert.equal(adding(text), undefined, text);
  });
});
