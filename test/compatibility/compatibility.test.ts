import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { lazy } from "../../lib/util/memo";
import type { Finding, Result, Scenario } from "../../lib/testing";
import { POLICIES } from "../../policies";
import { BROKEN } from "./broken";
import type { Recording } from "./record";
import { Release, withoutLastDay, type Verdict } from "./release";

const recordings = path.join(__dirname, "../fixtures/releases");
const today = new Release(path.resolve(__dirname, "../.."));
const checkChange = (scenario: Scenario): Promise<Result> => today.load("testing").checkChange(scenario);

const missingFrom = (now: readonly string[], recorded: readonly string[]) =>
  recorded.filter((item) => !now.includes(item));

function assertKept(recorded: readonly string[], now: readonly string[] = [], what = "") {
  const missing = missingFrom(now, recorded);
  assert.deepEqual(missing, [], `${what} lacks ${missing.join(", ")}`);
}

/** Keys of format 2 had no digests, and no action of their own for a destroy. */
function withKeyOfFormat2(finding: Finding): Finding {
  const approvalKey = finding.approvalKey?.replace(/@\w{6}/g, "").replace(/^(\w{9})\/destroy/, "$1/delete");
  return { ...finding, approvalKey };
}

/** Today's result may have more fields and more advice, but no other block. */
function assertSameVerdict(recorded: Verdict, now: Result, version: string) {
  const added = now.findings.map(withoutLastDay).map((one) => (version === "0.2.0" ? withKeyOfFormat2(one) : one));
  for (const finding of recorded.findings) {
    const at = added.findIndex((candidate) => isDeepStrictEqual({ ...candidate, ...finding }, { ...candidate }));
    assert.ok(at >= 0, `${JSON.stringify(finding)} is not among ${JSON.stringify(now.findings, null, 1)}`);
    assert.equal(typeof added.splice(at, 1)[0].message, "string");
  }
  assert.deepEqual(
    added.filter(({ level }) => level === "mandatory"),
    [],
  );
  assert.equal(now.blocked, recorded.blocked);
}

for (const file of fs.readdirSync(recordings)) {
  const recorded: Recording = JSON.parse(fs.readFileSync(path.join(recordings, file), "utf8"));
  const version = path.basename(file, ".json");
  const broken = BROKEN[version] ?? {};

  describe(`what release ${version} promised`, () => {
    describe("the package", () => {
      const declared = lazy(() => today.declarations(Object.keys(recorded.declarations)));

      for (const [entry, values] of Object.entries(recorded.values)) {
        it(`exports the same values from "${entry}"`, () => assertKept(values, Object.keys(today.load(entry)), entry));

        it(`declares the same types, with their members, in "${entry}"`, () => {
          assertKept(Object.keys(recorded.declarations[entry]), Object.keys(declared()[entry]), entry);
          for (const [name, members] of Object.entries(recorded.declarations[entry]))
            assertKept(members, declared()[entry][name], name);
        });
      }

      it("ships the same config files", () => {
        for (const name of recorded.configFiles) assert.ok(today.load(`config/${name}`)["no-guarded-replace"], name);
      });

      it("has the same policies, default levels and finding ids", () => {
        for (const { name, level, ids } of recorded.policies) {
          const policy = POLICIES.find((candidate) => candidate.name === name);
          assert.equal(policy?.level, level, name);
          assert.deepEqual(missingFrom(Object.keys(policy.messages), ids), broken.ids?.[name] ?? [], name);
        }
      });

      // What each one does is tested with the part that reads it.
      it("documents the same environment variables", () => {
        assert.deepEqual(missingFrom(today.documentedVariables(), recorded.variables), broken.variables ?? []);
      });

      it("guards the same types by default", async () => {
        assertKept(recorded.guardedTypes, await today.blockedTypes(recorded.guardedTypes), "the catalogue");
      });
    });

    describe("the harness gives the same verdict on", () => {
      for (const { name, scenario, verdict } of recorded.scenarios) {
        if (!broken.scenarios?.[name])
          it(name, async () => assertSameVerdict(verdict, await checkChange(scenario), version));
      }
    });

    describe("the harness gives another verdict, on purpose, on", () => {
      for (const [name, verdict] of Object.entries(broken.scenarios ?? {}))
        it(name, async () => {
          const promised = recorded.scenarios.find((one) => one.name === name)!;
          const now = await checkChange(promised.scenario);
          assertSameVerdict(verdict, now, version);
          assert.throws(() => assertSameVerdict(promised.verdict, now, version));
        });
    });

    describe("the command", () => {
      for (const [command, flags] of Object.entries(recorded.flags))
        it(`takes the same flags ${command ? `after ${command}` : "alone"}`, () =>
          assertKept(flags, today.flags(command), "help"));

      for (const { name, run, status, verdict } of recorded.runs) {
        it(`exits with ${status} on ${name}`, () => {
          const now = today.run({ ...run, files: { ...recorded.previews, ...run.files } });
          assert.equal(now.status, status, now.stderr);
          if (verdict) assertSameVerdict(verdict, JSON.parse(now.stdout), version);
        });
      }
    });
  });
}
