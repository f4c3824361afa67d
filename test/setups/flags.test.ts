import assert from "node:assert/strict";
import { KNOWN_FLAGS, splitArguments, valuesOf } from "../../lib/pulumi/host/cli-flags";
import { parseCommandLine } from "../../lib/pulumi/host/command-line";
import { TestStack } from "../testbed/stack";

const TARGET = "urn:pulumi:dev::shop::a:b:C::meant";
/** Read as anything but a value, this is a target to our parser, and to the CLI a flag that ends in an error. */
const DECOY = "--target";

/** A line of help is `-t, --target stringArray   Specify...`. A type that ends in `[=...]` is an optional value. */
function flagsInHelp(help) {
  return [...help.matchAll(/^ {2}(?:-(\w), | {4})--([\w-]+)(?: (\S+))? {2}/gm)]
    .map(([, short, name, type = "false"]) => {
      const kinds = { false: "boolean", stringArray: "list", strings: "csv" };
      return {
        short,
        name,
        isNumber: /^int/.test(type),
        kind: type.includes("[=") ? "optional" : (kinds[type] ?? "string"),
      };
    })
    .filter(({ name }) => !name.startsWith("remote")); // A remote run starts no pack here.
}

/** Each way to type the flag, with the value that it then has. */
function spellingsOf({ name, short, kind, isNumber }) {
  const isBare = kind === "boolean" || kind === "optional";
  const value = isBare ? "true" : isNumber ? "1" : DECOY;
  const attached = [[`--${name}=${value}`], short && [`-${short}=${value}`], short && [`-e${short}=${value}`]];
  const others = isBare
    ? [[`--${name}`], short && [`-${short}`], short && [`-${short}e`]]
    : [
        [`--${name}`, value],
        short && [`-${short}`, value],
        short && [`-${short}${value}`],
        short && [`-e${short}`, value],
      ];
  return [...attached, ...others].filter(Boolean).map((words) => ({ words, value }));
}

describe("the flags that the pack reads, against the help of the real CLI", () => {
  let stack;
  before(async () => (stack = await TestStack.create({ env: { PULUMI_EXPERIMENTAL: "true" } })));
  after(() => stack.dispose());

  for (const command of ["up", "preview"]) {
    describe(command, () => {
      let flags;
      before(async () => {
        flags = flagsInHelp((await stack.pulumi([command, "--help"])).stdout);
        assert.ok(flags.length > 30, `only ${flags.length} flags`);
      });

      it("knows each flag, and whether it takes a value or a list", () => {
        assert.deepEqual(
          flags.map(({ name }) => [name, KNOWN_FLAGS.get(name)?.kind]),
          flags.map(({ name, kind }) => [name, kind]),
        );
      });

      it("reads each spelling that the CLI accepts, and takes no value for a target", async () => {
        for (const flag of flags) {
          for (const { words, value } of spellingsOf(flag)) {
            const read = splitArguments(words).flags.findLast(({ name }) => name === flag.name);
            assert.equal(read && (read.value ?? "true"), value, words.join(" "));
            const line = parseCommandLine([...words, command, "--target", TARGET], {}, false);
            const own = ["target", "target-replace"].includes(flag.name) ? [DECOY] : [];
            assert.deepEqual(
              [line.command, ["target", "target-replace"].flatMap((name) => valuesOf(name, line.typed, {})).toSorted()],
              [command, [...own, TARGET]],
              words.join(" "),
            );
          }
        }
        // If the CLI split these otherwise, it would take a flag for a value or meet a --target with none.
        const all = flags.flatMap(spellingsOf).flatMap(({ words }) => words);
        const accepted = await stack.pulumi([command, ...all, "--help"]);
        assert.equal(accepted.code, 0, accepted.output);
        assert.match(accepted.stdout, /Usage:/);
      });

      it("passes on to its own preview only flags that preview takes", async () => {
        const help = (await stack.pulumi(["preview", "--help"])).stdout;
        const taken = flagsInHelp(help).map(({ name }) => name);
        const refused = flags.filter(({ name }) => KNOWN_FLAGS.get(name)?.shapesPlan && !taken.includes(name));
        assert.deepEqual(refused, []);
      });
    });
  }
});
