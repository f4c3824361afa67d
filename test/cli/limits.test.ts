import assert from "node:assert/strict";
import fs from "node:fs";
import { failureText } from "../../lib/cli/failure";
import { checkShape } from "../../lib/pulumi/json-limits";
import { useScratch } from "../pulumi/scratch";
import { fileWith, replaceGuard } from "./command";

describe("a file past the limits", () => {
  const MB = 2 ** 20;
  const sparse = (size) => {
    const file = fileWith("");
    fs.truncateSync(file, size);
    return file;
  };
  for (const [what, file, message] of [
    ["50 MB of brackets", () => fileWith("[".repeat(50 * MB)), /more levels of nesting than the limit of 10,000/],
    ["99 MB of empty objects", () => fileWith(`[${"{},".repeat(33 * MB)}{}]`), /more objects and lists than the limit/],
    ["50 MB of numbers", () => fileWith(`[${"0,".repeat(25 * MB)}0]`), /more values than the limit/],
    ["a gigabyte", () => sparse(1024 * MB), /larger than the limit of 256 MB/],
  ]) {
    it(`is refused by name, with little memory: ${what}`, () => {
      const { status, stderr } = replaceGuard(["check", file()], { env: { NODE_OPTIONS: "--max-old-space-size=400" } });
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
    });
  }

  it("is not one whose brackets are text", () => {
    assert.doesNotThrow(() => checkShape(JSON.stringify([`\\"${"[".repeat(20_000)}`]), "It"));
  });
});

describe("a Pulumi that misbehaves", () => {
  const scratch = useScratch();
  const destroy = () => replaceGuard(["destroy", "--yes"], { env: { PATH: scratch.dir } });

  it("is refused once it has printed more than the limit", () => {
    scratch.write("pulumi", "#!/bin/sh\nexec /bin/cat /dev/zero\n");
    const { status, stderr } = destroy();
    assert.equal(status, 2);
    assert.match(stderr, /The output of Pulumi is larger than the limit of 256 MB/);
  });

  it("is named, with the system's reason, if it cannot be started", () => {
    fs.chmodSync(scratch.write("pulumi"), 0o644);
    const { status, stderr } = destroy();
    assert.equal(status, 2);
    assert.match(stderr, /pulumi could not be run \(EACCES\)/);
  });
});

describe("an error that nobody foresaw", () => {
  it("is called a fault of ours, with how to report it, and its text is not shown", () => {
    const text = failureText(new TypeError("Cannot read hunter2"));
    assert.match(text, /a fault in replace-guard.*REPLACE_GUARD_DEBUG=1/);
    assert.doesNotMatch(text, /hunter2/);
  });
});
