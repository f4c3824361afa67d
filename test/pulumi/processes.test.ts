// The macOS answers are written from the layouts in its manuals. The Windows list is what PowerShell 7 on Linux prints
// for the pack's script, given these processes.
import assert from "node:assert/strict";
import { findCliProcess } from "../../lib/pulumi/host/cli-process";
import { hostOf } from "../../lib/pulumi/host/host";
import { macosProcesses } from "../../lib/pulumi/host/processes/macos";
import { splitWindowsCommandLine, windowsProcesses } from "../../lib/pulumi/host/processes/windows";
import { standsDown } from "../../lib/pulumi/host/stand-down";

const IDENTITY = { organization: "organization", project: "shop", stack: "dev" };
const refuse = () => assert.fail("refused");

describe("telling the CLI from other ancestors", () => {
  const HOST = "/opt/pulumi-language-nodejs -root=/shop 127.0.0.1:4000";
  function executableFoundIn(...lines) {
    const ancestors = lines.map((line, pid) => {
      const [executable, ...args] = line.split(" ");
      return { pid, executable, args, startTime: "1" };
    });
    return findCliProcess({ ancestors: () => ancestors, details: ({ args }) => ({ args }) })?.executable;
  }

  it("finds it under any name, by the plugin that it started", () => {
    assert.equal(executableFoundIn(HOST, "/bin/iac -C shop up", "/bin/pulumi-deployer up"), "/bin/iac");
    assert.equal(executableFoundIn("/bin/sh pulumi-analyzer-policy 127.0.0.1:4000 .", "/bin/iac pre"), "/bin/iac");
  });

  it("passes over the wrapped plugins of Nix", () => {
    const wrapped = "/nix/.pulumi-language-nodejs-wrapped 127.0.0.1:4000";
    assert.equal(executableFoundIn(wrapped, "/nix/.pulumi-wrapped up"), "/nix/.pulumi-wrapped");
  });

  it("takes no task runner for it", () => {
    assert.equal(executableFoundIn(HOST, "/bin/deployer --stack dev", "/bin/make up"), undefined);
  });
});

describe("finding the CLI on macOS", () => {
  const CLI = "/Users/ana/My Tools/pulumi";

  function cliWith(args, { kernelAnswers = true, variables = ["PATH=/usr/bin", "NOTE=a=b"] } = {}) {
    const processes = {
      [process.ppid]: { ppid: "  700", comm: "/opt/pulumi-language-nodejs", args: "/opt/pulumi-language-nodejs x" },
      700: { ppid: "  600", comm: CLI, args: [CLI, ...args].join(" ") },
      600: { ppid: "    0", comm: "-zsh", args: "-zsh" },
    };
    const strings = `${CLI}\0\0\0\0${[CLI, ...args, ...variables].join("\0")}\0\0\0ptr_munge=\0`;
    const procargs = Buffer.concat([Buffer.of(args.length + 1, 0, 0, 0), Buffer.from(strings), Buffer.alloc(64)]);
    const tools = {
      ps: (_wide, _option, column, _p, pid) => processes[pid][column.slice(0, -1)] ?? "Mon Mar  2 10:00:02 2026",
      lsof: (...given) =>
        given.includes("cwd") ? "p700\nfcwd\nn/Users/ana/my shop" : `p700\nftxt\nn${CLI}\nftxt\nn/x`,
      osascript: (...given) => {
        assert.deepEqual([...new Int32Array(new Uint8Array(Buffer.from(given.at(-2), "base64")).buffer)], [1, 49, 700]);
        return kernelAnswers ? procargs.toString("base64") : refuse();
      },
    };
    return findCliProcess(macosProcesses((tool, ...given) => tools[tool](...given)));
  }

  it("takes the arguments and variables from the kernel, and the paths from lsof", () => {
    const args = ["up", "-m", "fix -t größe", "--stack", "", "--yes"];
    const cli = cliWith(args);
    assert.deepEqual(
      [cli.executable, cli.cwd, cli.args, cli.env],
      [CLI, "/Users/ana/my shop", args, { PATH: "/usr/bin", NOTE: "a=b" }],
    );
    assert.deepEqual(hostOf(IDENTITY, cli).commandLine.flags.isPartial, false);
  });

  it("does not take variables that the kernel withholds for none", () => {
    assert.equal(cliWith(["up"], { variables: [] }).env, undefined);
  });

  describe("where only ps answers", () => {
    const hostWith = (...args) => hostOf(IDENTITY, cliWith(args, { kernelAnswers: false }));

    it("reads arguments that can be split in one way only", () => {
      assert.deepEqual(hostWith("up", "-t", "urn:a", "-m", "fix").commandLine.typed, [
        { name: "target", value: "urn:a" },
        { name: "message", value: "fix" },
      ]);
    });

    for (const args of [
      ["up", "-m", "fix -t notes"],
      ["up", "--config=note=a --target=b"],
      ["up", "--target", "urn:pulumi:dev::shop::a:b:C::orders db"],
      ["-C", "my destroy", "up"],
    ]) {
      it(`holds the flags of ${JSON.stringify(args)} to be hidden`, () => {
        const host = hostWith(...args);
        assert.deepEqual([host.commandLine.flags, host.commandLine.typed], [undefined, undefined]);
        assert.equal(standsDown(host), false);
      });
    }

    it("still knows a destroy", () => {
      assert.equal(hostWith("destroy", "-m", "all of it").commandLine.command, "destroy");
    });
  });
});

describe("finding the CLI on Windows", () => {
  const LIST = String.raw`[{"path":"C:\\P\\pulumi-language-nodejs.exe","pid":9214,"start":"2026-03-02T10:00:03.0000000","line":"x 127.0.0.1:5"},{"path":"C:\\Program Files\\Pulumi\\pulumi.exe","pid":5120,"start":"2026-03-02T10:00:02.0000000","line":"\"C:\\Program Files\\Pulumi\\pulumi.exe\" up -m \"fix -t gr\u00f6\u00dfe\""},{"path":null,"pid":900,"start":"2026-03-02T10:00:01.0000000","line":null}]`;
  const cliWhere = (directory) =>
    findCliProcess(windowsProcesses((...given) => (given.at(-1).includes("::Of(5120)") ? directory() : LIST)));

  it("reads its path, arguments, directory and identity", () => {
    const cli = cliWhere(() => Buffer.from("D:\\a\\Läden\\", "utf16le").toString("base64"));
    assert.deepEqual(
      [cli.executable, cli.args, cli.cwd, cli.id],
      [
        "C:\\Program Files\\Pulumi\\pulumi.exe",
        ["up", "-m", "fix -t größe"],
        "D:\\a\\Läden",
        "5120 2026-03-02T10:00:02.0000000",
      ],
    );
  });

  it("keeps the arguments where the directory is refused", () => {
    const cli = cliWhere(refuse);
    assert.deepEqual([cli.args[0], cli.cwd], ["up", undefined]);
  });

  it("finds nothing where PowerShell is refused", () => {
    assert.equal(findCliProcess(windowsProcesses(refuse)), undefined);
  });

  for (const [line, args] of [
    [String.raw`a  "b c"	d`, ["a", "b c", "d"]],
    [String.raw`--cwd "C:\my dir\\" C:\x\\y`, ["--cwd", "C:\\my dir\\", "C:\\x\\\\y"]],
    [String.raw`-m "say \"hi\"" a\\\"b`, ["-m", 'say "hi"', 'a\\"b']],
    [String.raw`-m "" --target="a b"c`, ["-m", "", "--target=a bc"]],
    [String.raw`"a""b c" d`, ['a"b', "c d"]],
  ]) {
    it(`splits ${line} as Go does`, () => {
      assert.deepEqual(splitWindowsCommandLine(line), args);
    });
  }
});
