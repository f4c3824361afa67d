import assert from "node:assert/strict";
import { checkChange, secret, unknown } from "../../lib/testing";

const DB = "aws:rds/instance:Instance";
const GROUP = "aws:rds/subnetGroup:SubnetGroup";
const TOPIC = "aws:sns/topic:Topic";
const replaceOn = { "*": ["engine", "group", "keepers", "length", "region"] };

const edit = (type, more = {}, inputs = { engine: "b" }) => ({
  before: [{ type, name: "db", inputs: { engine: "a" }, ...more }],
  after: [{ type, name: "db", inputs, ...more }],
});
const settings = (given) => ({ options: { "guard-settings": given } });

/** A database that takes `value` from a group whose own edit forces a replace. */
const chain = (value, groupInputs, database = {}) => {
  const program = (engine, group) => [
    {
      type: GROUP,
      name: "subnets",
      inputs: { engine, ...groupInputs },
      outputs: engine === "a" ? { arn: "arn:subnets" } : undefined,
    },
    { type: DB, name: "db", inputs: { group }, inputsFrom: { group: "subnets" }, ...database },
  ];
  return {
    before: program("a", value),
    after: program("b", Object.values(groupInputs).includes(value) ? value : unknown()),
  };
};

const BLOCKED = {
  "a catalogue type": [edit(DB), /engine changes/],
  "an old spelling": [edit("azure-native:documentdb/v20210415:DatabaseAccount"), /You lose: /],
  "a type that a selector adds": [
    { ...edit(TOPIC), ...settings({ guard: ["aws:sns*"] }) },
    /guarded because the pack.s guard-settings list it/,
  ],
  "a protected resource, whatever unguard says": [
    { ...edit(TOPIC, { protect: true }), ...settings({ unguard: ["*"] }) },
    /also run: pulumi state unprotect --stack \w+ urn:/,
  ],
  "a secret": [edit(DB, {}, { engine: secret("b") }), /Cause: engine changes/],
  "an alias that hands its URN to a component": [
    { ...edit(DB), after: [{ type: "acme:index:Store", name: "db", component: true, aliases: [{ type: DB }] }] },
    /a component takes over its URN/,
  ],
  "a tainted resource": [edit(DB, { taint: true }, { engine: "a" }), /tainted/],
  "a path that replaceOnChanges covers": [
    edit(DB, { replaceOnChanges: ["size"] }, { engine: "a", size: 2 }),
    /replaceOnChanges/,
  ],
  "a random resource with more than keepers changed": [
    edit("random:index/randomPassword:RandomPassword", {}, { engine: "a", keepers: 1, length: 2 }),
    /length/,
  ],
  "a dependent of a computed output": [chain("arn:subnets", {}), /because subnets is replaced/],
  "a dependent of an automatic name": [
    { ...chain("subnets-1a2b3c4", { name: "subnets-1a2b3c4" }), mode: "update" },
    /because subnets/,
  ],
  "a dependent of a delete-first root's fixed name": [
    { ...chain("main", { name: "main" }), deleteFirst: [GROUP] },
    /deleted first/,
  ],
  "a change outside an allow rule's paths": [
    { ...edit(DB), ...settings({ allow: [{ name: "db", when: ["length"], reason: "Rotation" }] }) },
    /An allow rule covers it only where the pack can be sure that nothing but length .*\nIf you mean it/,
  ],
  "a change after an allow rule's last day": [
    { ...edit(DB), ...settings({ allow: [{ name: "db", reason: "Once", expires: "2020-02-29" }] }) },
    /expired on 2020-02-29/,
  ],
  "a replace that only a delete rule names": [
    { ...edit(DB), ...settings({ allow: [{ name: "db", action: "delete", reason: "Retired" }] }) },
    /will be replaced/,
  ],
  "an override that is not allowed": [
    { ...edit(DB), ...settings({ allowOverride: false }), override: "Outage" },
    /will be replaced/,
  ],
  "an override with the placeholder": [{ ...edit(DB), override: "<reason>" }, /will be replaced/],
  "a child of a guarded component": [
    {
      ...Object.fromEntries(
        Object.entries(edit(TOPIC, { parent: "ledger" })).map(([side, specs]) => [
          side,
          [{ type: "acme:index:Ledger", name: "ledger", component: true }, ...specs],
        ]),
      ),
      ...settings({ guard: ["acme:*:Ledger"] }),
    },
    /will be replaced/,
  ],
};

const QUIET = {
  "an update in place": edit(DB, {}, { engine: "a", size: 2 }),
  "an unguarded type": edit(TOPIC),
  "a routine type whose replace costs nothing": edit("aws:ssm/parameter:Parameter"),
  "an unguarded stack": { ...edit(DB), stack: "pr-12", ...settings({ unguard: [{ stack: "pr-*" }] }) },
  "an unguarded class": { ...edit(DB), ...settings({ unguard: [{ class: "data" }] }) },
  "an ignored change": edit(DB, { ignoreChanges: ["engine"] }),
  "a rotation through keepers": edit(
    "random:index/randomPassword:RandomPassword",
    {},
    { engine: "a", keepers: { round: 2 } },
  ),
  "a dependent of a create-first root's fixed name": chain("main", { name: "main" }),
  "a dependent that ignores the input": chain("arn:subnets", {}, { ignoreChanges: ["group"] }),
  "a provider, even with everything guarded": {
    ...edit("pulumi:providers:aws", {}, { region: "west" }),
    ...settings({ guard: ["*"] }),
  },
};

describe("no-guarded-replace", () => {
  for (const mode of ["preview", "update"]) {
    for (const [title, [scenario, wording]] of Object.entries(BLOCKED)) {
      it(`blocks ${title} (${mode})`, async () => {
        const findings = (await checkChange({ replaceOn, mode, ...scenario })).findings.filter(
          ({ level }) => level === "mandatory",
        );
        assert.deepEqual(
          findings.map(({ policy, id, name }) => [policy, id, name]),
          [["no-guarded-replace", "replaced", "db"]],
        );
        assert.match(findings[0].message, wording);
      });
    }
    for (const [title, scenario] of Object.entries(QUIET)) {
      it(`is quiet about ${title} (${mode})`, async () => {
        assert.deepEqual((await checkChange({ replaceOn, mode, ...scenario })).findings, []);
      });
    }
  }

  it("says how to restore an order, even with stable-list-order disabled", async () => {
    const { findings } = await checkChange({
      ...{ replaceOn, config: { "stable-list-order": "disabled" } },
      ...edit(DB, { inputs: { engine: ["a", "b", "c"] } }),
      after: [{ type: DB, name: "db", inputs: { engine: ["b", "c", "a"] } }],
    });
    assert.match(findings[0].message, /deployed order of engine, look for its inputs in: pulumi stack export/);
  });

  it("says that retainOnDelete must be deployed first, only where the same edit adds it", async () => {
    const [plain, retained] = [edit(DB), edit(DB, { retainOnDelete: true })];
    const after = plain.after.map((spec) => ({ ...spec, retainOnDelete: true }));
    const said = async (scenario) => (await checkChange({ replaceOn, ...scenario })).findings[0].message;
    for (const mode of ["preview", "update"])
      assert.match(await said({ mode, before: plain.before, after }), /adds retainOnDelete, too late.*deployed first/);
    assert.doesNotMatch(await said({ before: retained.before, after }), /deployed first/);
    assert.doesNotMatch(await said(plain), /retainOnDelete/);
  });

  it("turns a waived finding into a note", async () => {
    const [{ approval }] = (await checkChange({ replaceOn, ...edit(DB) })).findings;
    for (const [waived, given] of [
      ["approved", settings({ approvals: { [approval]: "CHG-142" } })],
      ["approved", { stackConfig: { [`replace-guard:approve-${approval}`]: "CHG-142" } }],
      ["allowed", settings({ allow: [{ name: "d*", when: ["engine"], reason: "Upgrade", expires: "2999-01-01" }] })],
      ["overridden", { override: "Outage" }],
    ]) {
      const { findings, blocked } = await checkChange({ replaceOn, ...edit(DB), ...given });
      assert.deepEqual([blocked, findings.find(({ name }) => name === "db").waived], [false, waived]);
    }
  });

  it("takes no approval from stack config with the placeholder, or where that is forbidden", async () => {
    const [{ approval }] = (await checkChange({ replaceOn, ...edit(DB) })).findings;
    for (const [reason, given] of [
      ["<reason>", {}],
      [" ", {}],
      ["Meant", { allowStackApprovals: false }],
    ]) {
      const stackConfig = { [`replace-guard:approve-${approval}`]: reason };
      const { findings } = await checkChange({ replaceOn, ...edit(DB), ...settings(given), stackConfig });
      assert.equal(findings.find(({ name }) => name === "db").level, "mandatory");
    }
  });

  it("follows a chain of 5,000 to its root", async () => {
    const program = (engine, group) =>
      Array.from({ length: 5000 }, (_, i) => ({
        type: i === 4999 ? DB : GROUP,
        name: `link${i}`,
        inputs: i === 0 ? { engine } : { group: group ?? `link${i - 1}-id` },
        inputsFrom: i === 0 ? {} : { group: `link${i - 1}` },
      }));
    for (const mode of ["preview", "update"]) {
      const { findings } = await checkChange({ replaceOn, mode, before: program("a"), after: program("b", unknown()) });
      assert.match(findings[0].message, /because link0 is replaced \(its engine changes\)/);
    }
  });
});
