import assert from "node:assert/strict";
import { configOf, POLICIES } from "../../policies";
import { Config } from "../../lib/settings/config";
import { mergeLayers } from "../../lib/settings/layers";
import { replaceGuardPolicies } from "../../lib";

describe("settings in a company's pack", () => {
  it("leave other policies' names alone, and still catch a slip in ours", () => {
    const given = mergeLayers(POLICIES, {
      "s3-no-public-read": { max: 1 },
      retired: "advisory",
      "guard-setings": { guard: [] },
    });
    assert.deepEqual(new Config(POLICIES, given, ["s3-no-public-read"]).mistakes, [
      'There is no policy "guard-setings". Did you mean "guard-settings"?',
    ]);
  });

  it("stop the pack at its start when the mistake is in code", () => {
    const options = JSON.parse('{ "guard-settings": { "ungaurd": [] } }');
    assert.throws(() => replaceGuardPolicies(options), /"ungaurd". Did you mean "unguard"/);
  });
});

describe("a misspelt switch", () => {
  it("counts as off although the engine has filled in its default", () => {
    const sent = { "guard-settings": { allowOveride: false, allowOverride: true, allowStackApprovals: true } };
    const { allowOverride, allowStackApprovals } = configOf(sent).guardSettings;
    assert.deepEqual([allowOverride, allowStackApprovals], [false, true]);
  });
});
