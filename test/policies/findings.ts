// Tables of cases for the test of a policy: `valid` ones give no finding, and `invalid` ones exactly those listed.
import assert from "node:assert/strict";
import { checkChange, type Scenario } from "../../lib/testing";

export interface Invalid extends Scenario {
  /** Every finding of every policy, as `policy/id name`. */
  found: string[];
  says?: (string | RegExp)[];
  omits?: (string | RegExp)[];
}

const holds = (text: string, part: string | RegExp) =>
  typeof part === "string" ? text.includes(part) : part.test(text);

export function valid(cases: Record<string, Scenario>) {
  for (const [title, scenario] of Object.entries(cases)) {
    it(`is quiet: ${title}`, async () => assert.deepEqual((await checkChange(scenario)).findings, []));
  }
}

export function invalid(cases: Record<string, Invalid>) {
  for (const [title, { found, says = [], omits = [], ...scenario }] of Object.entries(cases)) {
    it(title, async () => {
      const { findings } = await checkChange(scenario);
      const text = findings.map(({ message }) => message).join("\n\n");
      const actual = findings.map(({ policy, id, name = "" }) => `${policy}/${id} ${name}`.trim());
      assert.deepEqual(actual, found, `${actual.join("\n")}\n\n${text}`);
      for (const part of says) assert.ok(holds(text, part), `${part} is not in:\n${text}`);
      for (const part of omits) assert.ok(!holds(text, part), `${part} is in:\n${text}`);
    });
  }
}
