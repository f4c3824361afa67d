// What guards a resource besides its type: its own flag, its tags, and an import.
import assert from "node:assert/strict";
import type { Bag } from "../../lib/properties/value";
import { checkChange, secret, unknown, type ResourceSpec } from "../../lib/testing";
import { configOf } from "../../policies";
import { invalid, valid } from "../policies/findings";

const BUCKET = "aws:s3/bucket:Bucket";
const LEDGER = "acme:index:Ledger";
const DELETED = ["no-guarded-delete/removed it"];
const REPLACED = ["no-guarded-replace/replaced it"];

const removed = (type: string, spec: Partial<ResourceSpec>, settings: object = {}) => ({
  before: [{ type, name: "it", ...spec }],
  after: [],
  config: { "guard-settings": settings },
});
const replaced = (type: string, before: Bag, after: Bag, settings: object = {}) => ({
  before: [{ type, name: "it", inputs: { zone: "a", ...before } }],
  after: [{ type, name: "it", inputs: { zone: "b", ...after } }],
  replaceOn: { [type]: ["zone"] },
  config: { "guard-settings": settings },
});

describe("a deletion-protection flag in state", () => {
  const [on, off] = [{ deletionProtection: true }, { deletionProtection: false }];

  valid({
    "once it has been deployed switched off": removed(LEDGER, { inputs: off }),
    "under unguard": removed(LEDGER, { inputs: on }, { unguard: [LEDGER] }),
  });

  invalid({
    "guards a type that is not listed, and is named": {
      ...removed(LEDGER, { inputs: on }),
      found: DELETED,
      says: ["It is guarded because its deletion protection is on (deletionProtection)"],
    },
    "is named before protect, as audit names it, since lifting that would not unguard it": {
      ...removed(LEDGER, { inputs: on, protect: true }),
      found: DELETED,
      says: ["It is guarded because its deletion protection is on"],
    },
    "counts where only the cloud has it": { ...removed(LEDGER, { outputs: on }), found: DELETED },
    "still guards in the update that switches it off": {
      ...replaced(LEDGER, on, off),
      found: REPLACED,
      says: ["This update also switches off its deletion protection"],
    },
    "is named as being in the way of an allowed delete": {
      ...removed(BUCKET, { inputs: on }, { allow: [{ name: "it", action: "delete", reason: "Meant" }] }),
      found: DELETED,
      says: ["Allowed by a rule", "the provider may refuse"],
    },
  });
});

describe("a selector with tags", () => {
  const scratch = { tags: { env: "scratch" } };
  const byGlob = [{ tags: { env: "scr*" } }];

  valid(
    Object.fromEntries(
      [
        { inputs: scratch },
        { inputs: { labels: scratch.tags } },
        { inputs: { metadata: { labels: scratch.tags } } },
        { inputs: { tags: [{ key: "env", value: "scratch" }] } },
        { inputs: { tags: ["web", "env:scratch"] } },
        { inputs: { ...scratch, tagsAll: secret(scratch.tags) } },
        { outputs: { effectiveLabels: scratch.tags } },
      ].map((spec) => [`unguard of ${JSON.stringify(spec)}`, removed(BUCKET, spec, { unguard: byGlob })]),
    ),
  );
  valid({
    "unguard of a deployed tag whose new value is unknown": replaced(
      BUCKET,
      scratch,
      { tags: unknown() },
      { unguard: byGlob },
    ),
    "guard of another value": removed(LEDGER, { inputs: { tags: { env: "prod" } } }, { guard: byGlob }),
    "guard of two tags, one of them missing": removed(
      LEDGER,
      { inputs: scratch },
      { guard: [{ tags: { env: "*", team: "*" } }] },
    ),
  });

  const hidden = { inputs: { tags: { env: secret("scratch") } } };
  invalid({
    guards: { ...removed(LEDGER, { inputs: scratch }, { guard: byGlob }), found: DELETED },
    "guards in the update that takes the tag away": {
      ...replaced(LEDGER, scratch, {}, { guard: byGlob }),
      found: REPLACED,
    },
    "guards where the tag is secret": {
      ...removed(LEDGER, hidden, { guard: [{ tags: { env: "prod" } }] }),
      found: DELETED,
    },
    "does not unguard where the tag is secret": { ...removed(BUCKET, hidden, { unguard: byGlob }), found: DELETED },
    "does not unguard by a new tag": { ...replaced(BUCKET, {}, scratch, { unguard: byGlob }), found: REPLACED },
    "does not allow by a new tag": {
      ...replaced(BUCKET, {}, scratch, { allow: [{ ...scratch, reason: "Scratch" }] }),
      found: REPLACED,
      omits: ["Allowed"],
    },
  });

  for (const selector of [{ tags: {} }, { stackTags: {} }, { tags: "env" }, { tags: { env: 1 } }])
    it(`is left out if it is ${JSON.stringify(selector)}`, () => {
      const config = configOf({ "guard-settings": { unguard: [selector] } });
      assert.deepEqual([config.mistakes.length, config.guardSettings.unguard], [1, []]);
    });
});

describe("a selector with stackTags", () => {
  const short = [{ stackTags: { life: "short" } }];
  const unread = [...DELETED, "guard-settings/no-stack-tags"];

  valid({
    "unguard of the stack": { ...removed(BUCKET, {}, { unguard: short }), stackTags: { life: "short" } },
    "guard of another stack": { ...removed(LEDGER, {}, { guard: short }), stackTags: {} },
  });
  invalid({
    "does not unguard another stack": { ...removed(BUCKET, {}, { unguard: short }), stackTags: {}, found: DELETED },
    "does not unguard where they cannot be read": { ...removed(BUCKET, {}, { unguard: short }), found: unread },
    "guards where they cannot be read": { ...removed(LEDGER, {}, { guard: short }), found: unread },
  });
});

describe("an imported resource in a throw-away stack", () => {
  const imported = (type: string, ...unguard: object[]) => ({
    ...removed(type, { imported: true }, { unguard }),
    stack: "pr-1",
    stackTags: { life: "short" },
  });

  valid({
    "of a type that is not guarded": imported(LEDGER, { stack: "pr-*" }),
    "that a rule names": imported(BUCKET, { stack: "pr-*" }, { stack: "pr-*", name: "it" }),
    "whose type is unguarded in every stack": imported(BUCKET, { type: BUCKET }),
  });

  for (const rule of [{ stack: "pr-*" }, { stack: "pr-*", type: BUCKET }, { stackTags: { life: "short" } }])
    it(`stays guarded under ${JSON.stringify(rule)}`, async () => {
      const { blocked, findings } = await checkChange(imported(BUCKET, rule));
      assert.ok(blocked);
      assert.match(findings[0].message, /This stack imported it/);
    });
});
