import assert from "node:assert/strict";
import { sightingsIn } from "../../lib/cli/protect/sightings";
import { updatedProtections, type Protection } from "../../lib/guard/protections";
import { PROTECT_MARK } from "../../lib/model/generated-protect";
import { asGoal } from "../../lib/model/resource";
import { State } from "../../lib/model/state";
import { priorFrom } from "../../lib/pulumi/state/deployment";
import { configOf } from "../../policies";

const DB = "aws:rds/instance:Instance";
const LEDGER = "acme:index:Ledger";

interface Case {
  /** By stack, the fields of its one resource. `dev` is the stack that is previewed. */
  stacks: Record<string, { type?: string; inProgram?: object; stackTags?: Record<string, string> } & object>;
  settings?: object;
  listed?: string;
  unread?: string[];
}

function stacksOf({ stacks, settings = {}, listed, unread = [] }: Case): string | undefined {
  const config = configOf({ "guard-settings": settings });
  assert.deepEqual(config.mistakes, []);
  const sightings = Object.entries(stacks).flatMap(([stack, { type = DB, inProgram, stackTags = {}, ...fields }]) => {
    const old = priorFrom({ urn: `urn:pulumi:${stack}::shop::${type}::db`, type, custom: true, ...fields });
    const goals = stack === "dev" ? [{ ...asGoal(old), ...inProgram }] : [];
    return sightingsIn(new State([old]), goals, config, stackTags);
  });
  const before: Protection[] = listed ? [{ type: DB, name: "db", stacks: listed }] : [];
  const after = updatedProtections(before, sightings, unread);
  assert.deepEqual(updatedProtections(after, sightings.toReversed(), unread), after, "A second run changes nothing.");
  return after[0]?.stacks;
}

const own = { protect: true };
const generated = { protect: true, additionalSecretOutputs: [PROTECT_MARK] };
const throwAway = { unguard: [{ stack: "pr-*" }] };
const ledgers = { dev: { type: LEDGER }, prod: { type: LEDGER } };

const CASES: Record<string, [Case, string | undefined]> = {
  "covers stacks to come": [{ stacks: { dev: {} } }, "*"],
  "leaves out throw-away stacks to come": [{ stacks: { dev: {}, "pr-1": {} }, settings: throwAway }, "* !pr-*"],
  "covers what a throw-away stack imported": [
    { stacks: { dev: {}, "pr-1": { importID: "x" } }, settings: throwAway },
    "* !pr-* pr-1",
  ],
  "leaves out what only throw-away stacks hold": [{ stacks: { "pr-1": {} }, settings: throwAway }, undefined],
  "leaves out what is not guarded": [{ stacks: ledgers }, undefined],
  "follows the stacks of a guard selector": [
    { stacks: ledgers, settings: { guard: [{ type: LEDGER, stack: "prod*" }] } },
    "prod*",
  ],
  "names each stack where its tags decide": [
    {
      stacks: { dev: {}, prod: {}, demo: { stackTags: { ttl: "1d" } } },
      settings: { unguard: [{ stackTags: { ttl: "*" } }] },
    },
    "dev prod",
  ],
  "names each stack where a flag decides": [
    { stacks: { ...ledgers, prod: { type: LEDGER, inputs: { deletionProtection: true } } as object } },
    "prod",
  ],
  "is not narrowed by a URN selector for another resource": [
    { stacks: { dev: {} }, settings: { unguard: [{ urn: `urn:pulumi:dev::shop::${DB}::other` }] } },
    "*",
  ],
  "leaves out what the program protects": [{ stacks: { dev: own, prod: own } }, undefined],
  "leaves out only the stack in which it does": [{ stacks: { dev: own, prod: {} } }, "* !dev"],
  "covers what only pulumi state protect holds": [
    { stacks: { dev: { ...own, inProgram: { protect: false } }, prod: own } },
    "*",
  ],
  "covers again what state shows to be generated": [{ stacks: { dev: own, prod: generated } }, "* !dev"],
  "keeps what it has protected": [{ stacks: { dev: generated, prod: generated }, listed: "*" }, "*"],
  "drops what the settings no longer guard": [
    { stacks: { dev: generated }, listed: "*", settings: { unguard: [DB] } },
    undefined,
  ],
  "drops what is gone": [{ stacks: {}, listed: "*" }, undefined],
  "keeps what a stack that cannot be read may hold": [{ stacks: {}, listed: "*", unread: ["prod"] }, "*"],
  "does not keep it for a throw-away one": [{ stacks: {}, listed: "* !pr-*", unread: ["pr-1"] }, undefined],
  "keeps the name of a stack that cannot be read": [
    { stacks: { dev: {} }, listed: "dev prod", unread: ["prod"], settings: { unguard: [{ tags: { ttl: "*" } }] } },
    "dev prod",
  ],
};

describe("the list of protections", () => {
  for (const [title, [given, expected]] of Object.entries(CASES))
    it(title, () => assert.equal(stacksOf(given), expected));
});
