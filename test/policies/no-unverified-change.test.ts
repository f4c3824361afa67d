import assert from "node:assert/strict";
import { UnreadableStatePhase } from "../../lib/gate/without-state";
import { State } from "../../lib/model/state";
import { goalsFrom } from "../../lib/testing/specs";
import { configOf } from "../../policies";
import { DB, NEVER, NO_PLAN, place, runPhase } from "../gate/run-phase";

const crashed = { gap: { kind: "provider", why: "crashed", plugin: "aws", call: "Diff" } };
const unreadable = { kind: "state", why: "failed" };
const ASKING = { "guard-settings": {} };
const twoDatabases = ["a", "b"].map((name) => ({ type: DB, name }));

// The harness's providers never fail, so this drives the phases beneath it.
async function review({ specs = twoDatabases, options = {}, failing = () => true, mode = "preview", state, ...rest }) {
  const wrap = (answers) => ({
    ...answers,
    diff: (old, ...more) => (failing(old) ? Promise.resolve(crashed) : answers.diff(old, ...more)),
  });
  const settings = { config: configOf(options), stack: "dev", language: "nodejs", stackConfig: {} };
  const findings = state
    ? await new UnreadableStatePhase(settings, state, { isUpdate: false }).replay(
        goalsFrom(specs, new State([]), place),
      )
    : (await runPhase(mode, { before: specs, after: specs, options: { ...NEVER, ...options }, wrap, ...rest }))
        .findings;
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
    [
      "names every resource in an update that it does not stop",
      { mode: "update", options: { "no-unverified-change": "advisory" }, failing: ({ type }) => type === DB },
      ["resources advisory", "resources advisory"],
    ],
    [
      "does not name the rest of a chain again at each link",
      {
        mode: "update",
        options: { "no-unverified-change": "advisory" },
        specs: [
          chain[0],
          { type: "aws:ec2/subnet:Subnet", name: "subnet", inputs: { vpc: "vpc-id" }, inputsFrom: { vpc: "vpc" } },
          ...twoDatabases.map((db) => ({ ...db, inputs: { subnet: "subnet-id" }, inputsFrom: { subnet: "subnet" } })),
        ],
      },
      ["resources advisory"],
    ],
    ["is off with that policy", { options: { "no-guarded-replace": "disabled" } }, []],
    ["ignores unguarded resources", { specs: [chain[0]] }, []],
    [
      "stops at an unguarded root that it cannot check",
      { specs: chain, mode: "update", failing: ({ name }) => name === "vpc" },
      ["resources mandatory"],
    ],
    ...["preview", "update"].flatMap((mode) => [
      [
        `covers a resource that gains protect in the same ${mode}`,
        { mode, specs: [chain[0]], after: [{ ...chain[0], protect: true, inputs: { key: "new" } }] },
        ["resources mandatory"],
      ],
      [`lets the engine's plan stand in for a provider in a ${mode}`, { mode, options: ASKING }, []],
      [
        `names in one finding of a ${mode} all that a failed preview did not reach`,
        { mode, failing: () => false, options: ASKING, engine: NO_PLAN },
        ["resources mandatory"],
      ],
    ]),
    [
      "says once that an update's flags are hidden",
      { mode: "update", failing: () => false, flags: null },
      ["flags advisory"],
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
