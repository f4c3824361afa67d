import { secret, unknown, type Value } from "../../lib/testing";
import { invalid, valid } from "./findings";

const TYPE = "acme:index:Site";
const replaceOn = { "*": ["location", "name", "policy", "administratorLogin", "resourceGroupName", "serverName"] };
const site = (inputs: Record<string, Value>, rest = {}) => ({ type: TYPE, name: "site", inputs, ...rest });
const edit = (key: string, old: Value, next: Value) => ({
  replaceOn,
  before: [site({ [key]: old })],
  after: [site({ [key]: next })],
});
const held = (inputs: Record<string, Value>, rest: object) => ({
  replaceOn,
  before: [site(inputs, rest)],
  after: [site(inputs)],
});
const provider = (version: string) => ({ type: "pulumi:providers:acme", name: "acme", inputs: { version } });
const COSMETIC = ["no-cosmetic-replace/cosmetic site"];
const UNCHANGED = ["no-cosmetic-replace/unchanged site"];

const azure = (login: Value, group: string, permission: string, ignoreChanges: string[] = []) => [
  { type: "azure-native:sql:Server", name: "sqldatabase", inputs: { administratorLogin: login }, ignoreChanges },
  ...["office", "vpn", "ci"].map((name) => ({
    type: "azure-native:sql:FirewallRule",
    name,
    inputs: { serverName: typeof login === "string" ? "sql" : unknown() },
    inputsFrom: { serverName: "sqldatabase" },
  })),
  {
    type: "azure-native:keyvault:Vault",
    name: "vault",
    inputs: { resourceGroupName: group, properties: { permissions: [permission] } },
  },
];

describe("no-cosmetic-replace", () => {
  valid({
    "a real change": edit("location", "uksouth", "ukwest"),
    "a cosmetic change that is an update": edit("title", "Shop", "shop"),
    "a real change beside a cosmetic one": {
      replaceOn,
      before: [site({ location: "UKSouth", name: "a" })],
      after: [site({ location: "uksouth", name: "b" })],
    },
    "case inside a JSON document, where it has meaning": edit("policy", '{"Effect":"Allow"}', '{"Effect":"allow"}'),
    "a taint": { ...edit("location", "UKSouth", "uksouth"), before: [site({ location: "UKSouth" }, { taint: true })] },
    "the advice was taken": {
      ...edit("location", "UKSouth", "uksouth"),
      after: [site({ location: "uksouth" }, { ignoreChanges: ["location"] })],
    },
    "skip covers it": {
      ...edit("location", "UKSouth", "uksouth"),
      config: { "no-cosmetic-replace": { skip: [TYPE] } },
    },
  });

  invalid({
    "only case differs": {
      ...edit("location", "UKSouth", "uksouth"),
      found: COSMETIC,
      says: ["only the case of location differs", "spell location as it was deployed", 'ignoreChanges: ["location"]'],
      omits: [/uksouth/i],
    },
    "only case differs, in an update": { ...edit("location", "UKSouth", "uksouth"), mode: "update", found: COSMETIC },
    "the advice is in Go": {
      ...edit("location", "UKSouth", "uksouth"),
      language: "go",
      found: COSMETIC,
      says: ['pulumi.IgnoreChanges([]string{"location"})'],
    },
    "the cloud lower-cased the name": {
      ...held({ name: "Shop" }, { outputs: { name: "shop" } }),
      found: UNCHANGED,
      says: ["only its case differs from what the cloud holds", "spell name as the cloud does"],
    },
    "the cloud lower-cased the name, in an update": {
      ...held({ name: "Shop" }, { outputs: { name: "shop" } }),
      mode: "update",
      found: UNCHANGED,
    },
    whitespace: { ...edit("policy", "allow", "allow\n"), found: COSMETIC, says: ["only the whitespace"] },
    "JSON formatting": {
      ...edit("policy", '{"a":1,"b":2}', '{ "b": 2, "a": 1 }'),
      found: COSMETIC,
      says: ["only the JSON formatting"],
    },
    "a secret's case, without its value or inner keys": {
      ...edit("policy", secret({ hunter: "Two" }), secret({ hunter: "two" })),
      found: COSMETIC,
      omits: [/hunter|two/i],
    },
    "a mismatch after an import": {
      ...held({ name: "shop" }, { outputs: { name: "store" }, imported: true }),
      found: UNCHANGED,
      says: ["the imported resource holds another value"],
    },
    "a provider upgrade": {
      replaceOn,
      before: [provider("1.0.0"), site({ name: "shop" }, { provider: "acme", outputs: { name: "sites/shop" } })],
      after: [provider("2.0.0"), site({ name: "shop" }, { provider: "acme" })],
      found: UNCHANGED,
      says: [
        "the provider upgrade sees a change in it",
        "pin the provider to acme 1.0.0, the version that deployed it",
      ],
    },
    "a guarded resource has one finding, the blocking one, with the advice": {
      ...edit("location", "UKSouth", "uksouth"),
      config: { "guard-settings": { guard: [TYPE] } },
      found: ["no-guarded-replace/replaced site"],
      says: ['ignoreChanges: ["location"]'],
      omits: [/To keep it[^]*To keep it/],
    },
    "the server is blocked on secretness, and the vault on its group": {
      replaceOn,
      before: azure("admin", "old", "Get"),
      after: azure(secret("admin"), "new", "get"),
      found: ["no-guarded-replace/replaced sqldatabase", "no-guarded-replace/replaced vault"],
      says: [
        "Cause: only the secretness of administratorLogin differs.",
        'ignoreChanges: ["administratorLogin"]',
        "Cause: resourceGroupName changes.",
      ],
      omits: ["permissions", 'ignoreChanges: ["resourceGroupName"]'],
    },
    "an entry that names the resource is dead": {
      replaceOn,
      before: azure("admin", "old", "Get"),
      after: azure("admin", "old", "Get", ["sqldatabase"]),
      schemas: [
        { resources: { "azure-native:sql:Server": { inputProperties: { administratorLogin: { type: "string" } } } } },
      ],
      found: ["no-dead-ignore-changes/dead sqldatabase"],
      says: ["it names the resource, not a property"],
    },
  });
});
