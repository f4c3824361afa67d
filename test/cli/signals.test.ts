import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { replaceGuard } from "./command";
import { MAIN } from "./on-stack";

// The real CLI quits in the middle of a step on a second SIGINT. This one says what it hears, and then ends.
const LISTENER = `#!${process.execPath}
if (process.argv[2] === "version") return console.log("v3.125.0");
for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => (console.log(signal), setTimeout(() => process.exit(255), 500)));
console.log("started");
setTimeout(() => {}, 120_000);
`;

(process.platform === "win32" ? describe.skip : describe)("a command with no terminal", () => {
  let dir: string;
  before(() => {
    dir = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-signals-"));
    fs.writeFileSync(path.join(dir, "pulumi"), LISTENER, { mode: 0o755 });
  });
  after(() => fs.rmSync(dir, { recursive: true }));

  async function signalled(send: (pid: number) => void) {
    const env = { PATH: dir, TMPDIR: dir };
    const child = spawn(process.execPath, [MAIN, "up"], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
    await once(child.stdout, "data");
    let heard = "";
    child.stdout.on("data", (data) => (heard += data));
    send(child.pid!);
    const [code] = await once(child, "close");
    return [code, heard];
  }

  it("passes on a SIGINT that only it gets", async () => {
    assert.deepEqual(await signalled((pid) => process.kill(pid, "SIGINT")), [130, "SIGINT\n"]);
  });

  it("lets Pulumi hear once a SIGINT that its whole process group gets", async () => {
    assert.deepEqual(await signalled((pid) => process.kill(-pid, "SIGINT")), [130, "SIGINT\n"]);
  });

  it("passes on a SIGTERM", async () => {
    assert.deepEqual(await signalled((pid) => process.kill(pid, "SIGTERM")), [143, "SIGTERM\n"]);
  });

  it("cancels Pulumi when it is killed", async () => {
    assert.deepEqual(await signalled((pid) => process.kill(pid, "SIGKILL")), [null, "SIGINT\n"]);
  });

  it("removes the directory that a killed one left, and its own", async () => {
    const left = () => fs.readdirSync(dir).filter((name) => name.startsWith("replace-guard-run-"));
    await signalled((pid) => process.kill(pid, "SIGKILL"));
    assert.equal(left().length, 1);
    await signalled((pid) => process.kill(pid, "SIGTERM"));
    assert.deepEqual(left(), []);
  });

  it("names a temporary directory that does not exist", () => {
    const { status, stderr } = replaceGuard(["up"], { env: { PATH: dir, TMPDIR: path.join(dir, "missing") } });
    assert.equal(status, 2);
    assert.match(stderr, /mkdtemp of .*missing.*: no such file or directory/);
  });
});
