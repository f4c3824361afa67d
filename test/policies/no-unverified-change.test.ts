import assert from "node:assert/strict";
import { configOf } from "../../policies";
import { OFFLINE } from "../../lib/model/oracle";
import { Review } from "../../lib/phases/review";
import { goalsFrom, stateFrom } from "../../lib/testing/specs";

const DB = "aws:rds/instance:Instance";
const place = { stack: "dev", project: "shop" };
const crashed = { gap: { kind: "provider", why: "crashed", plugin: "aws", call: "Diff" } };
const unreadable = { gap: { kind: "state", why: "failed" } };

// The harness's providers never fail, so this drives the Review beneath it.
async function review({
  specs = [
    { type: DB, name: "a" },
    { type: DB, name: "b" },
  ],
  options = {},
  failing = () => true,
  ...setting
}) {
  const state = stateFrom(specs, place);
  const oracle = {
    ...OFFLINE,
    diff: (old, ...rest) => (failing(old) ? Promise.resolve(crashed) : OFFLINE.diff(old, ...rest)),
  };
  const config = configOf(options);
  const findings = await new Review({
    config,
    oracle,
    state: { value: state },
    mode: "preview",
    stack: "dev",
    language: "nodejs",
    stackConfig: {},
    ...setting,
  }).replay(goalsFrom(specs, state, place));
  return findings.map(({ id, level }) => `${id} ${level}`);
}

describe("no-unverified-change", () => {
  const chain = [
    { type: "aws:ec2/vpc:Vpc", name: "vpc" },
    { type: DB, name: "db", inputs: { vpc: "vpc-id" }, inputsFrom: { vpc: "vpc" } },
  ];

  for (const [title, scenario, expected] of [
    ["reports one cause once", {}, ["resources mandatory"]],
    [
      "is as mild as the policy that it stands in for",
      { options: { "no-guarded-replace": "advisory" } },
      ["resources advisory"],
    ],
    ["is off with that policy", { options: { "no-guarded-replace": "disabled" } }, []],
    ["ignores unguarded resources", { specs: [chain[0]] }, []],
    [
      "stops at an unguarded root that it cannot check",
      { specs: chain, mode: "update", failing: ({ name }) => name === "vpc" },
      ["resources mandatory"],
    ],
    ["reports an unreadable state once", { state: unreadable }, ["stack mandatory"]],
    [
      "stands in for deletes too",
      { state: unreadable, options: { "no-guarded-replace": "disabled" } },
      ["stack mandatory"],
    ],
    [
      "needs no state in an unguarded stack",
      { state: unreadable, options: { "guard-settings": { unguard: [{ stack: "dev" }] } } },
      [],
    ],
  ]) {
    it(title, async () => assert.deepEqual(await review(scenario), expected));
  }
});
