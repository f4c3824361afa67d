import { invalid, valid } from "./findings";

const config = { "require-protect": "advisory" };
const db = (name: string, protect = false) => ({ type: "aws:rds/instance:Instance", name, protect });
const topic = { type: "aws:sns/topic:Topic", name: "news" };
const found = ["require-protect/unprotected"];

describe("require-protect", () => {
  valid({
    "it is off by default": { after: [db("orders")] },
    "every guarded resource is protected": { config, after: [db("orders", true), topic] },
    "unguard covers the stack": {
      config: { ...config, "guard-settings": { unguard: [{ stack: "pr-*" }] } },
      stack: "pr-7",
      after: [db("orders")],
    },
    "skip covers it": {
      config: { "require-protect": { enforcementLevel: "advisory", skip: [{ name: "scratch-*" }] } },
      after: [db("scratch-1")],
    },
  });

  invalid({
    "one summary for the stack, with the cost of protect": {
      config,
      after: [db("orders"), db("users", true), db("billing"), topic],
      found,
      says: [
        "2 guarded resources without protect: billing and orders.",
        "also fails any preview that cannot rule out a replace",
      ],
    },
    "the option is spelt in the project's language": {
      config,
      language: "go",
      after: [db("orders")],
      found,
      says: ["run replace-guard protect --stack dev", "the options of each: pulumi.Protect(true)"],
    },
    "a language with no generated file gets the option alone": {
      config,
      language: "dotnet",
      after: [db("orders")],
      found,
      says: ["To fix it: add to the options of each: Protect = true"],
    },
    "once in an update": { config, mode: "update", after: [db("orders"), db("billing")], found },
    "protect is dropped": {
      config,
      before: [db("orders", true)],
      after: [db("orders")],
      found: ["no-weakened-protection/weakened orders", ...found],
    },
    "a resource inside a guarded component, and not the component": {
      config: { ...config, "guard-settings": { guard: ["acme:*"] } },
      after: [
        { type: "acme:index:Feed", name: "feed", component: true },
        { ...topic, parent: "feed" },
      ],
      found,
      says: ["1 guarded resource without protect: news."],
    },
    "a long list is cut short, and counted": {
      config,
      after: Array.from({ length: 500 }, (_, i) => db(`db-${i}`)),
      found,
      says: ["500 guarded resources", "db-199 and 300 more."],
    },
  });
});
