import assert from "node:assert/strict";
import { checkPreview } from "../../lib/testing";
import { asPowerShell, fileWith, fixture, fixtureText } from "./command";

const text = fixtureText("preview");
const read = (content: string | Buffer) => checkPreview(fileWith(content));

function edited(edit: (preview: ReturnType<typeof JSON.parse>) => unknown) {
  const preview = JSON.parse(text);
  edit(preview);
  return JSON.stringify(preview);
}

describe("a saved preview", () => {
  const accented = text.replaceAll("orders-db", "bestellübersicht");
  const encodings = {
    "UTF-8 with a byte order mark": `\ufeff${accented}`,
    "UTF-16 from PowerShell": asPowerShell(accented),
    "big-endian UTF-16": asPowerShell(accented).swap16(),
  };
  for (const [encoding, content] of Object.entries(encodings)) {
    it(`is read as ${encoding}`, async () => {
      const result = await read(content);
      assert.equal(result.findings[0].name, "bestellübersicht");
      assert.deepEqual(result, await read(accented));
    });
  }

  it("is read past a warning, which counts in the number of a faulty line", async () => {
    assert.deepEqual(await read(`A warning.\r\n\r\n${text}`), await read(text));
    await assert.rejects(read('A warning.\n\n{\n"a" 1}'), /see line 4/);
  });

  it("is refused wherever it is cut", async () => {
    for (let length = 1; length < text.length - 1; length += 53) {
      await assert.rejects(read(text.slice(0, length)), /it is cut short/, `at ${length}`);
    }
  });

  it("may be that of destroying an empty stack", async () => {
    assert.deepEqual(await checkPreview({ duration: 51234 }), { findings: [], blocked: false });
  });

  const policyFailure = { severity: "error", message: "error: preview failed\n" };

  it("may have been failed by these policies, and by no others", async () => {
    const failed = JSON.parse(edited((preview) => (preview.diagnostics = [policyFailure])));
    assert.equal((await checkPreview(failed)).blocked, true);
    await assert.rejects(checkPreview(failed, { config: { all: "advisory" } }), /these policies are not the reason/);
  });

  const refused: Record<string, [string, RegExp]> = {
    "a stack export": [fixtureText("export"), /It looks like a stack export/],
    "the preview of a refresh": [fixtureText("refresh-preview"), /preview of a refresh/],
    "a preview without --json": ["Previewing update (dev):\n", /pass --json/],
    "the events of pulumi up --json": ['{"sequence":0}\n{"sequence":1}\n', /stream of engine events/],
    "two previews in one file": [text + text, /not valid JSON: see line \d+/],
    "an empty object": ["{}", /not the output of pulumi preview/],
    "a list": ["[]", /not the output of pulumi preview/],
    null: ["null", /not the output of pulumi preview/],
    "a pipeline with no steps": ['{"steps":[]}', /not the output of pulumi preview/],
    "a pipeline with steps": ['{"steps":[{"run":"make"}]}', /Step 1 .* no known op/],
    "a test report": ['{"duration":12,"passes":3}', /not the output of pulumi preview/],
    "a linter's report": ['{"diagnostics":[]}', /not the output of pulumi preview/],
    "a preview that never reached its summary": [edited((p) => delete p.changeSummary), /plan is not whole/],
    "a preview with a step removed": [edited((p) => p.steps.pop()), /counts more delete steps/],
    "a step without its old state": [edited((p) => delete p.steps[1].oldState), /Step 2 .* lacks its resource/],
    "a step of an unknown kind": [edited((p) => (p.steps[0].op = "move")), /Step 1 .* no known op/],
  };
  for (const [what, [content, message]] of Object.entries(refused)) {
    it(`is not ${what}`, () => assert.rejects(read(content), { name: "InputError", message }));
  }

  it("is never quoted in an error", async () => {
    for (const file of [fileWith(text.replace('"mysql"', "mysql")), fixture("failed-preview")]) {
      await assert.rejects(checkPreview(file), ({ message }: Error) => !/mysql|Error: x/.test(message));
    }
  });

  it("is not quoted when its text is given for its path", async () => {
    for (const given of [text, '{"config":{"shop:engine":"mysql"}}']) {
      await assert.rejects(checkPreview(given), { message: /^This is JSON text, where the path of a file[^{]*$/ });
    }
  });

  it("gives the same approval ids after PowerShell has respelt its times", async () => {
    assert.deepEqual(await read(text.replace(/(\.\d{7})\d*Z"/g, '$1+00:00"')), await read(text));
  });

  it("warns of its approval ids where an old CLI wrote no creation times", async () => {
    const caveats = async (content: string) =>
      (await read(content)).findings.map(({ message }) => message.includes("This id holds for check only"));
    assert.deepEqual(await caveats(text), [false, false]);
    assert.deepEqual(await caveats(text.replace(/(?<="created": ")[^"]+/g, "0001-01-01T00:00:00Z")), [true, true]);
  });

  it("shows a guard on a component two unchanged levels up", async () => {
    const nested = edited(({ steps: [, { oldState, newState }] }) => {
      oldState.parent = newState.parent = "urn:pulumi:dev::shop::acme:index:Platform$acme:index:Tier::tier";
    }).replaceAll("aws:rds/instance:Instance", "acme:index:Plain");
    const names = async (guard: string[]) =>
      (await checkPreview(JSON.parse(nested), { config: { "guard-settings": { guard } } })).findings.map((f) => f.name);
    assert.deepEqual(await names(["acme:index:Platform"]), ["orders-db", "logs"]);
    assert.deepEqual(await names(["acme:index:Other"]), ["logs"]);
  });
});
