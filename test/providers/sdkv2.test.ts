// The provider in testbed/go/sdkv2, which is bridged the way pulumi-aws is.
import { ref } from "../testbed/stack";
import { change, changeOptions, force, hush, kind, remove, rename } from "./support/edit";
import { describeEdits } from "./support/suite";

const provider = kind({ type: "pulumi:providers:depot" }, () => ({ region: "north" }));
const network = kind({ type: "depot:index/network:Network" }, () => ({ cidr: "10.0.0.0/16" }));
const db = kind({ type: "depot:index/database:Database" }, () => ({
  size: 10,
  zones: ["a", "b"],
  scripts: ["schema", "seed"],
  storage: { encrypted: false, iops: 100 },
}));
const dbOn = (name: string, upstream: string, output = "id", options?: object) =>
  db(name, { networkId: ref(upstream, output) }, options);
const [engine, cidr, tags] = [{ engine: "mysql" }, { cidr: "10.1.0.0/16" }, { tags: { team: "shop" } }];

const edits = [
  change(db("db-engine"), engine),
  change(db("db-size"), { size: 20 }),
  change(db("db-tags"), tags),
  change(db("db-default-spelt-out"), { engine: "postgres" }),
  change(db("db-back-to-default", engine), { engine: undefined }),
  change(db("db-set-reordered"), { zones: ["b", "a"] }),
  change(db("db-set-grown"), { zones: ["a", "b", "c"] }),
  change(db("db-list-reordered"), { scripts: ["seed", "schema"] }),
  change(db("db-block-encrypted"), { storage: { encrypted: true, iops: 100 } }),
  change(db("db-block-iops"), { storage: { encrypted: false, iops: 200 } }),
  change(db("db-block-dropped", { storage: { encrypted: true } }), { storage: undefined }),
  change(db("db-name-given"), { name: "orders" }),
  change(db("db-name-changed", { name: "orders" }), { name: "Orders" }),
  change(db("db-name-dropped", { name: "orders" }), { name: undefined }),

  change(db("db-password", { password: hush("1") }), { password: hush("2") }),
  change(db("db-master-key", { masterKey: hush("1") }), { masterKey: hush("2") }),
  change(db("db-beside-secret", { masterKey: hush("1") }), { size: 20 }),
  change(db("db-made-secret", { engine: "hush-sql" }), { engine: hush("sql") }),

  change(db("db-ignored", {}, { ignoreChanges: ["engine"] }), engine),
  change(db("db-ignored-nested", {}, { ignoreChanges: ["storage.encrypted"] }), { storage: { encrypted: true } }),
  change(db("db-ignored-elsewhere", {}, { ignoreChanges: ["size"] }), engine),
  change(db("db-delete-first", {}, { deleteBeforeReplace: true }), engine),
  changeOptions(db("db-unprotected", {}, { protect: true }), { protect: false }, engine),
  change(db("db-old-option", {}, { replaceOnChanges: ["size"] }), { size: 20 }),
  change(db("db-old-option-unmatched", {}, { replaceOnChanges: ["size"] }), tags),
  changeOptions(db("db-new-option"), { replaceOnChanges: ["size"] }, { size: 20 }),
  changeOptions(db("db-trigger", {}, { replacementTrigger: "1" }), { replacementTrigger: "2" }),
  change(db("db-trigger-kept", {}, { replacementTrigger: "1" }), { size: 20 }),
  force(db("db-flag")),

  remove(db("db-removed")),
  rename(db("db-renamed", { name: "ledger" }), "db-renamed-anew"),
  rename(db("db-aliased"), "db-aliased-anew", { aliases: [{ name: "db-aliased" }] }),

  change(network("net-chain"), cidr, dbOn("db-on-chain", "net-chain"), dbOn("db-two-down", "db-on-chain", "arn")),
  change(network("net-swept", {}, { deleteBeforeReplace: true }), cidr, dbOn("db-on-swept", "net-swept")),
  change(network("net-tagged"), tags, dbOn("db-on-tagged", "net-tagged")),
  change(network("net-in-tags"), cidr, db("db-tagged-with-net", { tags: { net: ref("net-in-tags", "id") } })),
  change(network("net-ignored"), cidr, dbOn("db-ignoring-net", "net-ignored", "id", { ignoreChanges: ["networkId"] })),
  change(network("net-leader"), cidr, db("db-replaced-with", {}, { replaceWith: ["net-leader"] })),
  force(network("net-flag"), dbOn("db-on-flag", "net-flag")),
  change(provider("depot-moved"), { region: "south" }, { ...db("db-moved-along"), provider: "depot-moved" }),
  change(provider("depot-tuned"), { retries: 3 }, { ...db("db-staying"), provider: "depot-tuned" }),
];

describeEdits("SDKv2", {
  plugin: "depot",
  setUp: async () => ({ edits }),
  triedAlone: ["db-master-key", "db-flag", "db-renamed", "net-chain", "net-swept", "depot-moved"],
});
