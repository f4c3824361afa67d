import assert from "node:assert/strict";
import fc from "fast-check";
import { waitForEnd, startChild } from "../../lib/pulumi/host/child";
import { shareRepeatedInputs } from "../../lib/pulumi/state/repeated-inputs";

describe("the output of a command", () => {
  const printed = (code, maxBytes?) => waitForEnd(startChild(process.execPath, ["-p", code], {}), maxBytes);
  // Three bytes each, so some are cut in two where the pipe hands the output over.
  const printEuros = (maxBytes) => printed("'€'.repeat(100_000)", maxBytes);

  it("keeps every character whole", async () => {
    assert.equal((await printEuros(300_001)).output, `${"€".repeat(100_000)}\n`);
  });

  it("loses its indentation where it is large, and nothing else", async () => {
    const item = { text: "two\n    lines,  spaced ", list: [[{ deep: " " }]] };
    const print = `JSON.stringify(Array(200_000).fill(${JSON.stringify(item)}), null, 4)`;
    const { output } = await printed(print);
    assert.deepEqual(new Set(JSON.parse(output).map(JSON.stringify)), new Set([JSON.stringify(item)]));
    assert.ok(output.length < JSON.stringify(Array(200_000).fill(item), null, 4).length * 0.8);
  });

  it("is limited in bytes, not in characters", async () => {
    assert.equal(await printEuros(300_000), "too-large");
  });
});

describe("inputs that a resource repeats among its outputs", () => {
  it("are held once, and the others stay apart", () => {
    const old = {
      inputs: { tags: { team: "shop" }, ports: [80, 443] },
      outputs: { tags: { team: "shop" }, ports: [443, 80] },
    };
    shareRepeatedInputs(old);
    assert.equal(old.outputs.tags, old.inputs.tags);
    assert.deepEqual(old.outputs.ports, [443, 80]);
  });

  it("read the same afterwards, whatever they hold", () => {
    const value = fc.oneof(fc.constantFrom(null, 0, "0", [], {}, [0]), fc.jsonValue({ maxDepth: 2 }));
    const bag = fc.array(fc.tuple(fc.constantFrom("a", "b", "__proto__", "toString"), value)).map(Object.fromEntries);
    fc.assert(
      fc.property(bag, bag, (inputs, outputs) => {
        const text = JSON.stringify({ inputs, outputs });
        const old = JSON.parse(text);
        shareRepeatedInputs(old);
        assert.deepEqual(old, JSON.parse(text));
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
