import assert from "node:assert/strict";
import { PROTECT_MARK } from "../../lib/model/generated-protect";
import { State } from "../../lib/model/state";
import { STACK_TYPE } from "../../lib/model/urn";
import { withProtectLifted } from "../../lib/pulumi/guarded/lift-protect";
import { readSavedPreview } from "../../lib/pulumi/preview/read-plan";
import { reviewWithApprovals } from "../../lib/pulumi/preview/review-saved";
import { priorFrom } from "../../lib/pulumi/state/deployment";
import { configOf } from "../../policies";

const DB = "aws:rds/instance:Instance";
const urnOf = (type: string) => `urn:pulumi:dev::shop::${type}::db`;
const stored = (fields: object = {}, type = DB) => ({
  ...{ urn: urnOf(type), type, id: "db-1", custom: true, inputs: { engine: "a" } },
  ...{ protect: true, additionalSecretOutputs: [PROTECT_MARK], ...fields },
});
const allow = (action: string) => ({ "guard-settings": { allow: [{ name: "db", action, reason: "Meant" }] } });

describe("the step of a protected resource", () => {
  interface Case {
    old?: object;
    /** Without it, the resource is deleted. */
    next?: object;
    type?: string;
    settings?: object;
    override?: string;
  }

  async function standingOf({ old, next, type, settings = {}, override }: Case) {
    const root = { urn: urnOf(STACK_TYPE), type: STACK_TYPE };
    const oldState = stored(old, type);
    const newState = next && stored(next, type);
    const replaceReasons = Object.keys(newState?.inputs ?? {});
    const step = { op: next ? "replace" : "delete", urn: oldState.urn, oldState, newState, replaceReasons };
    const steps = [{ op: "same", urn: root.urn, oldState: root, newState: root }, step];
    const { protectedSteps } = await reviewWithApprovals(readSavedPreview({ steps, changeSummary: {} }), {
      ...{ config: configOf(settings), language: "nodejs", override },
      state: new State([root, oldState].map(priorFrom)),
    });
    return Object.entries(protectedSteps).find(([, found]) => found.length > 0)?.[0];
  }

  const edited = { inputs: { engine: "b" } };
  const cases: Record<string, [Case, string | undefined]> = {
    "is lifted for an allowed replace": [{ next: edited, settings: allow("replace") }, "toLift"],
    "is lifted for an allowed delete": [{ settings: allow("delete") }, "toLift"],
    "is lifted for a rotation": [
      {
        type: "random:index/randomPassword:RandomPassword",
        old: { inputs: { keepers: { day: 1 } } },
        next: { inputs: { keepers: { day: 2 } } },
      },
      "toLift",
    ],
    "is lifted for what stays in the cloud": [{ old: { retainOnDelete: true } }, "toLift"],
    "is lifted for what is gone already": [{ old: { pendingReplacement: true }, next: {} }, "toLift"],
    "is refused if the rule is for the other action": [{ settings: allow("replace") }, "refused"],
    "is refused if the policy only warns": [{ settings: { "no-guarded-delete": "advisory" } }, "refused"],
    "is refused if the policy is off": [{ settings: { "no-guarded-delete": "disabled" } }, "refused"],
    "is refused if the settings do not guard it": [{ type: "acme:index:Ledger" }, "refused"],
    "is refused under the override": [{ override: "Outage" }, "refused"],
    "is refused if the program wrote the option": [
      { old: { additionalSecretOutputs: [] }, settings: allow("delete") },
      "refused",
    ],
    "is uncertain over an unknown value": [
      { next: { inputs: { engine: "04da6b54-80e4-46f7-96ec-b56ff0331ba9" } } },
      "uncertain",
    ],
    "is free if the same update drops the option": [{ next: { ...edited, protect: false } }, undefined],
  };
  for (const [title, [given, expected]] of Object.entries(cases))
    it(title, async () => assert.equal(await standingOf(given), expected));
});

describe("putting protect back", () => {
  /** Runs an update that fails, and leaves the resource with these fields. */
  async function afterFailure(fields: object, failing?: string) {
    const edits: string[] = [];
    const ask = async ([command, verb]: readonly string[]) => {
      if (verb === failing) throw new Error("Locked");
      if (command === "state") edits.push(verb);
      return JSON.stringify({ version: 3, deployment: { resources: [stored({ protect: false, ...fields })] } });
    };
    const lift = { stack: "dev", resources: [priorFrom(stored())] };
    const update = () => Promise.reject(new Error("The update failed"));
    const { message } = await withProtectLifted(lift, ask, () => {}, update).catch((error: Error) => error);
    return { edits, message };
  }

  it("keeps the update's own error", async () => {
    assert.deepEqual(await afterFailure({}), { edits: ["unprotect", "protect"], message: "The update failed" });
  });

  it("leaves alone what the program has stopped protecting", async () => {
    assert.deepEqual((await afterFailure({ additionalSecretOutputs: [] })).edits, ["unprotect"]);
  });

  it("is tried although the lifting itself failed", async () => {
    assert.deepEqual(await afterFailure({}, "unprotect"), { edits: ["protect"], message: "Locked" });
  });

  for (const failing of ["export", "protect"]) {
    it(`gives the command if Pulumi's ${failing} fails`, async () => {
      const { message } = await afterFailure({}, failing);
      assert.match(message, /could not be put back on db\..*pulumi state protect --stack dev urn:\S+::db$/);
    });
  }
});
