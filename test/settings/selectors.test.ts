import assert from "node:assert/strict";
import { configOf } from "../../policies";
import catalogue from "../../lib/guard/catalogue.json";
import type { Selector } from "../../lib/guard/selector";

const mistakesIn = (...guard: Selector[]) => configOf({ "guard-settings": { guard } }).mistakes;

describe("a selector", () => {
  const hopeless: [Selector, RegExp][] = [
    [{ stack: "acme/shop/prod" }, /guard\[0\].stack is "acme\/shop\/prod". Give the stack's name alone/],
    [{ stack: "staging, prod" }, /one selector for each choice/],
    [{ project: "shop|blog" }, /one selector for each choice/],
    ["acme:index:{Ledger,Page}", /Only \* is special/],
    ["acme:.*", /Only \* is special/],
    ["!aws:*", /Only \* is special/],
    ["acme:index:Platform$acme:index:Ledger", /No type is spelt so/],
    ["urn:pulumi:prod::shop::acme:index:Ledger::ledger", /give it as "urn"/],
    [{ urn: "ledger" }, /give it as "name"/],
    [{ urn: "prod::shop::*" }, /A URN starts with/],
    [{ component: "urn:pulumi:prod::shop::acme:index:Platform::eu" }, /give the component's name/],
    [{ class: "database*" }, /Expected one of: data, container/],
  ];
  for (const [selector, message] of hopeless) {
    it(`is a mistake if it can match in no stack: ${JSON.stringify(selector)}`, () => {
      assert.match(mistakesIn(selector).join("\n"), message);
    });
  }

  it("may be any built-in type, and any glob that can match", () => {
    const types = Object.entries(catalogue).flatMap(([token, row]) => [token, ...(row.spellings ?? [])]);
    const others = [
      "kubernetes:cert-manager.*",
      { name: "{a,b}|c/d?" },
      { stack: "pr-*.eu_1", project: "My Shop" },
      { urn: "*::ledger" },
      { urn: "urn:*" },
      { urn: "urn:pulumi:prod::shop::acme:index:Platform$acme:index:Ledger::ledger" },
      { class: "d*" },
      { component: "tenant-*" },
    ];
    assert.deepEqual(mistakesIn(...types, ...others), []);
  });
});
