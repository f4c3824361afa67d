// Looks at a built copy of the package from outside, as its users do. The recorder and the test share it.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import ts from "typescript";
import type { Finding, Result } from "../../lib/testing";

export interface CommandRun {
  args: string[];
  /** Files to put in the working directory, each written as JSON. */
  files?: Record<string, unknown>;
  /** Which of `files` to send to standard input. */
  stdin?: string;
  env?: Record<string, string>;
}

/** A result without its wording, which may change. */
export interface Verdict {
  blocked: boolean;
  findings: Partial<Finding>[];
}

const NO_WORDING = { message: undefined, cause: undefined, loss: undefined, fixes: undefined, parts: undefined };

/** A printed key's last day depends on the day of the run. */
export const withoutLastDay = <F extends Partial<Finding>>(finding: F): F => ({
  ...finding,
  approvalKey: finding.approvalKey?.replace(/\/until-[\d-]+$/, ""),
});

export const verdictOf = ({ blocked, findings }: Result): Verdict => ({
  blocked,
  findings: JSON.parse(JSON.stringify(findings.map((finding) => ({ ...withoutLastDay(finding), ...NO_WORDING })))),
});

export class Release {
  private readonly require: NodeJS.Require;
  readonly manifest: { version: string; bin: Record<string, string>; exports: Record<string, { types: string }> };

  constructor(readonly root: string) {
    this.require = createRequire(path.join(root, "package.json"));
    this.manifest = this.require("./package.json");
  }

  /** Loads by the package's own name, so that `exports` is what finds the file. */
  load(entry: string) {
    return this.require(path.posix.join("replace-guard", entry));
  }

  /** For each entry point, the names that its declarations export, with the members of each. */
  declarations(entries: string[]): Record<string, Record<string, string[]>> {
    const fileOf = (entry: string) => path.join(this.root, this.manifest.exports[entry].types);
    const program = ts.createProgram(entries.map(fileOf), { lib: ["lib.es5.d.ts"], types: [] });
    const checker = program.getTypeChecker();
    const membersOf = (symbol: ts.Symbol) => {
      const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      const type = checker.getDeclaredTypeOfSymbol(target);
      const isRecord = !type.isClass() && type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection);
      return isRecord ? type.getProperties().map(({ name }) => name) : [];
    };
    return Object.fromEntries(
      entries.map((entry) => {
        const exported = checker.getExportsOfModule(
          checker.getSymbolAtLocation(program.getSourceFile(fileOf(entry))!)!,
        );
        return [entry, Object.fromEntries(exported.map((symbol) => [symbol.name, membersOf(symbol)]))];
      }),
    );
  }

  run({ args, files = {}, stdin, env = {} }: CommandRun) {
    const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-compatibility-"));
    try {
      for (const [name, content] of Object.entries(files))
        fs.writeFileSync(path.join(cwd, name), JSON.stringify(content));
      const command = path.join(this.root, this.manifest.bin["replace-guard"]);
      if (!fs.existsSync(command)) throw new Error(`${command} is not built. Run npm run build.`);
      const input = stdin ? JSON.stringify(files[stdin]) : "";
      return spawnSync(process.execPath, [command, ...args], { cwd, env, input, encoding: "utf8" });
    } finally {
      fs.rmSync(cwd, { recursive: true });
    }
  }

  /** The flags in a command's help, as `--flag`, or `--flag <>` where it takes a value. */
  flags(command: string): string[] {
    const { stdout } = this.run({ args: [command, "--help"].filter(Boolean) });
    return [...stdout.matchAll(/^ +(-[\w-]+(?:, -[\w-]+)*)( <)?/gm)].flatMap(([, names, value]) =>
      names.split(", ").map((name) => (value ? `${name} <>` : name)),
    );
  }

  /** The environment variables that the settings page promises. */
  documentedVariables(): string[] {
    const page = fs.readFileSync(path.join(this.root, "docs/settings.md"), "utf8");
    return [...new Set(page.match(/\b(REPLACE_GUARD|GITHUB|PULUMI_CONFIG)_[A-Z_]+/g))];
  }

  /** Which of these types the default settings refuse to replace. */
  async blockedTypes(types: string[]): Promise<string[]> {
    const stack = (zone: string) => types.map((type, i) => ({ type, name: `r${i}`, inputs: { zone } }));
    const { findings }: Result = await this.load("testing").checkChange({
      before: stack("a"),
      after: stack("b"),
      replaceOn: { "*": ["zone"] },
    });
    return types.filter((type) => findings.some((finding) => finding.type === type && finding.level === "mandatory"));
  }
}
