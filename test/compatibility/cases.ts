// What the recorder asks of a release. The test reads only the recording, which holds each case beside its result.
import type { Scenario } from "../../lib/testing";
import type { CommandRun } from "./release";

const RDS = "aws:rds/instance:Instance";
const db = (inputs: object, rest = {}) => ({ type: RDS, name: "db", inputs: { engine: "mysql", ...inputs }, ...rest });
const edit = (type: string, name: string, rest = {}): Scenario => ({
  before: [{ type, name, inputs: { zone: "a" }, ...rest }],
  after: [{ type, name, inputs: { zone: "b" }, ...rest }],
  replaceOn: { [type]: ["zone"] },
});
const subnets = (name: string) => ({ type: "aws:rds/subnetGroup:SubnetGroup", name: "subnets", inputs: { name } });
const onSubnets = (name: string) => [subnets(name), db({ subnets: name }, { inputsFrom: { subnets: "subnets" } })];
const pool = (members: unknown[]) => [{ type: "acme:index:Pool", name: "pool", inputs: { members } }];
const channel = { type: "pulumi-nodejs:dynamic:Resource", name: "channel", inputs: { __provider: "diff", name: "a" } };
const password = (keepers: object) => [
  { type: "random:index/randomPassword:RandomPassword", name: "pw", inputs: { keepers } },
];

const store = { type: "acme:index:Store", name: "store", component: true };

const replace = edit(RDS, "db");
const remove: Scenario = { before: [db({})], after: [] };
const ledger = edit("acme:index:Ledger", "ledger");
const changes = (before: object, after: object, forcing: string): Scenario => ({
  before: [db(before)],
  after: [db(after)],
  replaceOn: { [RDS]: [forcing] },
});

/** Changes that somebody may have approved. The recorder adds each one again with its approval. */
export const APPROVABLE: Record<string, Scenario> = {
  "a replace": replace,
  "a replace in an update": { ...replace, mode: "update" },
  "a delete": remove,
  "a replace in a chain": {
    before: onSubnets("blue"),
    after: onSubnets("green"),
    replaceOn: { "aws:rds/*": ["name", "subnets"] },
    deleteFirst: ["aws:rds/*"],
  },
};

const shared = (scenario: Scenario, settings: object): Scenario => ({
  ...scenario,
  config: { "guard-settings": settings },
});
const allow = (scenario: Scenario, rule: object) => shared(scenario, { allow: [{ reason: "Meant", ...rule }] });

const SELECTORS = {
  "a type": RDS,
  "a glob": "aws:rds/*",
  "a type as a preview shows it": "aws:rds:Instance",
  "a type and a name": { type: RDS, name: "d*" },
  "another name": { name: "other" },
  "a stack": { stack: "d*" },
  "a project": { project: "project" },
  "a URN": { urn: "urn:pulumi:dev::*::db" },
  "a class": { class: "data" },
  "another class": { class: "identity" },
};

/** A change that each policy with `skip` has something to say about. */
const ADVISED: Record<string, Scenario> = {
  "rename-needs-alias": {
    before: [db({ identifier: "orders" })],
    after: [db({ identifier: "orders" }, { name: "db2" })],
  },
  "no-cosmetic-replace": changes({ policy: '{"a":1}' }, { policy: '{ "a": 1 }' }, "policy"),
  "stable-list-order": changes({ zones: ["a", "b"] }, { zones: ["b", "a"] }, "zones"),
  "no-dead-ignore-changes": { after: [db({ storageType: "gp3" }, { ignoreChanges: ["storage_type"] })] },
  "dynamic-outputs-cover-inputs": { before: [{ ...channel, outputs: {} }], after: [channel] },
  "require-protect": { before: [db({})], after: [db({})] },
};

export const SCENARIOS: Record<string, Scenario> = {
  "an update in place": { ...replace, replaceOn: {} },
  "a replace of an unlisted type": ledger,
  "a replace of a protected resource": edit("acme:index:Ledger", "ledger", { protect: true }),
  "a rotation by keepers": {
    before: password({ n: 1 }),
    after: password({ n: 2 }),
    replaceOn: { "random:*": ["keepers"] },
  },

  "a level alone": { ...replace, config: { "no-guarded-replace": "advisory" } },
  "a level in an object": { ...remove, config: { "no-guarded-delete": { enforcementLevel: "disabled" } } },
  "the level remediate": { ...replace, config: { all: "advisory", "no-guarded-replace": "remediate" } },
  "all as a level": { ...replace, config: { all: "advisory" } },
  "all as an object": { ...replace, config: { all: { enforcementLevel: "mandatory" } } },
  "a file of version 2": {
    ...replace,
    config: { version: 2, policies: { "no-guarded-replace": "advisory" }, exceptions: {}, environments: {} },
  },
  "a file with environments": { ...replace, config: { environments: [], "no-guarded-replace": "advisory" } },
  "options in code": { ...ledger, options: { "guard-settings": { guard: ["acme:*"] } } },
  "a file over options": { ...shared(ledger, { guard: [] }), options: { "guard-settings": { guard: ["acme:*"] } } },
  ...Object.fromEntries(
    [{ askEngine: ["never", "when-unsure", "always"] }, { catalogue: [1, 2, 3, "latest"] }]
      .flatMap((choices) => Object.entries<unknown[]>(choices))
      .flatMap(([key, values]) => values.map((value) => [`${key} ${value}`, shared(replace, { [key]: value })])),
  ),
  "a delete in an update": { ...remove, mode: "update" },
  "a replace of a volume at Hetzner": edit("hcloud:index/volume:Volume", "disk"),
  "a replace of a volume at Hetzner, with the latest catalogue": shared(edit("hcloud:index/volume:Volume", "disk"), {
    catalogue: "latest",
  }),
  "a replace of an SSM parameter, with the latest catalogue": shared(edit("aws:ssm/parameter:Parameter", "url"), {
    catalogue: "latest",
  }),
  "a rule that selects the new name only": allow(
    { ...replace, after: [{ type: RDS, name: "scratch-db", inputs: { zone: "b" }, aliases: [{ name: "db" }] }] },
    { name: "scratch-*" },
  ),
  "unguard of what is in a component": shared(
    { before: [store, db({}, { parent: "store" })], after: [store] },
    { unguard: [{ component: "st*" }] },
  ),
  "a misspelt key": shared(replace, { ungaurd: [RDS] }),

  ...Object.fromEntries(
    Object.entries(SELECTORS).map(([what, selector]) => [
      `unguard of ${what}`,
      shared(replace, { unguard: [selector] }),
    ]),
  ),
  "guard of everything": shared(ledger, { guard: ["*"] }),
  "guard of a name": shared(ledger, { guard: [{ name: "led*" }] }),
  "guard of the routine class": shared(edit("tls:index/privateKey:PrivateKey", "key"), {
    guard: [{ class: "routine" }],
  }),
  "guard of a component": shared(
    {
      before: [
        { type: "acme:index:Store", name: "store", component: true },
        { type: "acme:index:Ledger", name: "ledger", parent: "store" },
      ],
      after: [{ type: "acme:index:Store", name: "store", component: true }],
    },
    { guard: ["acme:index:Store"] },
  ),

  "a rule for a replace": allow(replace, { name: "db" }),
  "a rule for a replace, on a delete": allow(remove, { name: "db", action: "replace" }),
  "a rule for a delete": allow(remove, { type: "aws:rds/*", stack: "dev", action: "delete" }),
  "a rule whose when is met": allow(replace, { class: "data", when: ["zone"] }),
  "a rule whose when is not met": allow(replace, { class: "data", when: ["ports[*].name"] }),
  "a rule that has not expired": allow(replace, { project: "project", expires: "2999-12-31" }),
  "a rule that has expired": allow(replace, { urn: "*::db", expires: "2020-01-01" }),
  "an unused approval": shared({ before: [db({})], after: [db({})] }, { approvals: { k3f9a1c07: "Spent" } }),
  "the override": { ...replace, override: "Outage" },
  "a forbidden override": { ...shared(replace, { allowOverride: false }), override: "Outage" },

  ...Object.fromEntries(
    Object.entries(ADVISED).flatMap(([policy, scenario]) => {
      const config = (skip: unknown[]) => ({ all: "advisory", [policy]: { enforcementLevel: "mandatory", skip } });
      return [
        [`${policy} made mandatory`, { ...scenario, config: config([]) }],
        [`${policy} skipped`, { ...scenario, config: config(["aws:*", { name: "channel" }]) }],
      ];
    }),
  ),
  "skip under possible-replace": { ...ledger, config: { "possible-replace": { skip: ["acme:*"] } } },
  "skip of one ignoreChanges entry": {
    ...ADVISED["no-dead-ignore-changes"],
    config: {
      "no-dead-ignore-changes": { enforcementLevel: "mandatory", skip: [{ type: RDS, path: "storage_type" }] },
    },
  },
  "a list that must be sorted": {
    after: pool(["b", "a"]),
    config: { "stable-list-order": { sorted: [{ type: "acme:*", path: "members" }] } },
  },
  "a list that must be sorted by a key": {
    after: pool([{ name: "b" }, { name: "a" }]),
    config: { "stable-list-order": { sorted: [{ name: "pool", path: "members", by: "name" }] } },
  },
};

const AS_JSON = ["--format", "json"];
const advisory = { "config.json": { all: "advisory" } };

/** The recorder gives every run `preview.json`, `destroy-preview.json` and `failed-preview.json`. */
export const RUNS: Record<string, CommandRun> = {
  "a blocked preview": { args: ["check", "preview.json", ...AS_JSON, "--stack", "acme/shop/dev", "--language", "go"] },
  "a destroy on standard input": { args: ["check", "-", ...AS_JSON, "-s", "dev"], stdin: "destroy-preview.json" },
  "settings in --config": { args: ["check", "preview.json", "--config", "config.json", ...AS_JSON], files: advisory },
  REPLACE_GUARD_OVERRIDE: { args: ["check", "preview.json", ...AS_JSON], env: { REPLACE_GUARD_OVERRIDE: "Outage" } },
  "the text format": { args: ["check", "preview.json", "--format", "text"] },
  "the markdown format": { args: ["check", "preview.json", "--format=markdown"] },
  "a failed preview": { args: ["check", "failed-preview.json"] },
  "an unknown flag": { args: ["check", "preview.json", "--no-such-flag"] },
};
