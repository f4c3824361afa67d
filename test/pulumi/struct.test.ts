import assert from "node:assert/strict";
import fc from "fast-check";
import { Struct } from "google-protobuf/google/protobuf/struct_pb";
import { decodeStruct, encodeStruct } from "../../lib/pulumi/wire/struct";
import { checkChange } from "../../lib/testing";

describe("the Struct codec", () => {
  it("agrees with Google's, both ways", () => {
    const key = fc.stringMatching(/^[a-e.é]{0,3}$/);
    const { bag } = fc.letrec((tie) => ({
      bag: fc.dictionary(key, tie("value"), { maxKeys: 4, noNullPrototype: true }),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constant(null),
        fc.boolean(),
        fc.integer().map((n) => n / 8),
        fc.string({ unit: "grapheme" }),
        fc.array(tie("value"), { maxLength: 3 }),
        tie("bag"),
      ),
    }));
    const agrees = (value) => {
      assert.deepEqual(decodeStruct(Struct.fromJavaScript(value).serializeBinary()), value);
      assert.deepEqual(Struct.deserializeBinary(new Uint8Array(encodeStruct(value))).toJavaScript(), value);
    };
    fc.assert(fc.property(bag, agrees), { seed: 1, numRuns: 300 });
  });

  it("keeps a key named __proto__, and a change under it is seen", async () => {
    const inputs = (value) => decodeStruct(encodeStruct(JSON.parse(`{"tags": {"__proto__": {"polluted": ${value}}}}`)));
    const program = (value) => [{ type: "aws:s3/bucket:Bucket", name: "logs", inputs: inputs(value) }];
    const { findings } = await checkChange({ before: program(1), after: program(2), replaceOn: { "*": ["tags"] } });
    assert.deepEqual(findings[0].paths, ["tags.__proto__.polluted"]);
    assert.equal({}.polluted, undefined);
  });
});
