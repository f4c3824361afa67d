import assert from "node:assert/strict";
import { checkChange, type ResourceSpec, type Scenario } from "../../lib/testing";
import { invalid, valid } from "./findings";

const MACHINE = "aws:ec2/instance:Instance";
const POLICY = "vault:index/policy:Policy";

const machines = (ami: string, names = ["web"], more = {}): ResourceSpec[] =>
  names.map((name) => ({ type: MACHINE, name, inputs: { ami }, ...more }));
const newImage = (names?: string[]) => ({
  before: machines("a", names),
  after: machines("b", names),
  replaceOn: { [MACHINE]: ["ami"] },
});

/** A policy whose provider's config changes at `key`. */
function reconfigured(key: string, more: Partial<ResourceSpec> = {}): Scenario {
  const program = (value: string) => [
    { type: "pulumi:providers:vault", name: "vault", inputs: { [key]: value } },
    { type: POLICY, name: "readers", provider: "vault", id: "readers", inputs: { name: "readers" }, ...more },
  ];
  return { before: program("a"), after: program("b"), replaceOn: { "pulumi:providers:*": [key] }, mode: "update" };
}

function forcedBy(key: string, id = "readers"): Scenario {
  const program = (value: string) => [{ type: POLICY, name: "readers", id, inputs: { name: "readers", [key]: value } }];
  return { before: program("a"), after: program("b"), replaceOn: { [POLICY]: [key] }, mode: "update" };
}

describe("risky-replace", () => {
  valid({
    "an update in place": { ...newImage(), replaceOn: {} },
    "a removed machine": { before: machines("a"), after: [] },
    "a tainted machine": { before: machines("a", ["web"], { taint: true }), after: machines("a"), mode: "update" },
    "a skipped machine": { ...newImage(), config: { "risky-replace": { skip: [{ name: "web" }] } } },
    "a routine type whose replace costs nothing": {
      before: [{ type: "aws:ssm/parameter:Parameter", name: "url", inputs: { tier: "a" } }],
      after: [{ type: "aws:ssm/parameter:Parameter", name: "url", inputs: { tier: "b" } }],
      replaceOn: { "aws:ssm/*": ["tier"] },
    },
    "a fixed name in another region": reconfigured("region"),
    "a fixed name in another namespace": forcedBy("namespace"),
    "a fixed name under another part of the id": forcedBy("engine", "a/readers"),
    "a fixed name with an id that the cloud makes up": reconfigured("address", { id: "p-123" }),
    "a fixed name that is deleted first": reconfigured("address", { deleteBeforeReplace: true }),
    "a fixed name that is retained": reconfigured("address", { retainOnDelete: true }),
  });

  invalid({
    "says what a replaced machine loses": {
      ...newImage(),
      found: ["risky-replace/routine web"],
      says: [/^web \(aws:ec2\/instance:Instance\) will be replaced: ami changes\. You lose: .+\.$/],
    },
    "says it once in an update, on one line for all": {
      ...newImage(["web-1", "web-2"]),
      mode: "update",
      found: ["risky-replace/routine"],
      says: [/^web-1 and web-2 .*$/],
    },
    "leaves a guarded machine to the finding that blocks": {
      ...newImage(),
      config: { "guard-settings": { guard: [MACHINE] } },
      found: ["no-guarded-replace/replaced web"],
    },
    "leaves a cosmetic replace to its own policy": {
      ...newImage(),
      after: machines("A"),
      found: ["no-cosmetic-replace/cosmetic web"],
    },
    "warns where a provider's new address may be the old place": {
      ...reconfigured("address"),
      language: "python",
      found: ["risky-replace/same-object readers"],
      says: ["If the old and the new provider reach the same place", "delete_before_replace=True"],
    },
    "warns where an input forces a replace under the same name": {
      ...forcedBy("kind"),
      found: ["risky-replace/same-object readers"],
      says: ["So the create and the delete hit one object"],
    },
  });

  it("stops an update before any step once it is mandatory", async () => {
    const { blocked } = await checkChange({ ...newImage(), mode: "update", config: { "risky-replace": "mandatory" } });
    assert.ok(blocked);
  });
});
