// Where a project's program starts, and so where the generated file goes and how it is loaded.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { upwardsFrom } from "../pulumi/host/directories";
import { readManifest, type Project } from "../pulumi/host/project";
import { InputError } from "../util/input-error";
import { word } from "../wording/text";
import type { Dialect } from "./frame";
import { withGoLine, withNodeLine, withPythonLine } from "./load-line";
import { readSource } from "./source-files";

export interface EntryPoint extends Dialect {
  /** Undefined if it cannot be told which file that is. */
  readonly path?: string;
  readonly generatedPath: string;
  readonly line: string;
  /** Matches a source file that has the line. */
  readonly loads: RegExp;
  readonly withLine: (source: string, line: string) => string | undefined;
  /** Pulumi runs what the user builds from the source, so a preview does not show an edit. */
  readonly needsBuild: boolean;
}

const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() === true;
const mainOf = ({ root }: Project) => resolve(root, readManifest(root, "Pulumi")?.main ?? ".");

function nearestPackage(start: string): { directory?: string; main?: unknown; type?: unknown } {
  const directory = upwardsFrom(start).find((one) => existsSync(join(one, "package.json")));
  if (directory === undefined) return {};
  const path = join(directory, "package.json");
  try {
    return { ...(JSON.parse(readFileSync(path, "utf8").trim()) as object), directory };
  } catch {
    throw new InputError(`${word(path)} is not JSON.`);
  }
}

const stemOf = (path: string) => basename(path, extname(path));
const isTypeScript = (path: string) => /(?<!\.d)\.[cm]?tsx?$/.test(path);

/** As Node resolves it. JavaScript that has a namesake in TypeScript is taken for the output of a build. */
function nodeProgram(project: Project, files: readonly string[]): { path?: string; needsBuild: boolean } {
  const main = mainOf(project);
  const manifest = nearestPackage(project.programDirectory);
  const named = manifest.directory === main && typeof manifest.main === "string" ? [resolve(main, manifest.main)] : [];
  const run = [...named, main]
    .flatMap((start) => [start, `${start}.js`, `${start}.ts`, join(start, "index.js"), join(start, "index.ts")])
    .find(isFile);
  const isBuilt =
    run !== undefined && !isTypeScript(run) && existsSync(join(manifest.directory ?? main, "tsconfig.json"));
  const sources = isBuilt ? files.filter((file) => isTypeScript(file) && stemOf(file) === stemOf(run)) : [];
  const [source] = sources.sort((a, b) => a.length - b.length);
  return { path: source ?? run, needsBuild: source !== undefined };
}

function nodeEntry(project: Project, files: readonly string[]): EntryPoint {
  const { path, needsBuild } = nodeProgram(project, files);
  const directory = path === undefined ? project.programDirectory : dirname(path);
  const extension = extname(path ?? (files.some(isTypeScript) ? "index.ts" : "index.js")).replace(/x$/, "");
  const source = (path && readSource(path)) ?? "";
  const language = extension.endsWith("ts") ? "typescript" : "javascript";
  const isModule =
    extension.startsWith(".m") ||
    (!extension.startsWith(".c") && nearestPackage(directory).type === "module") ||
    (extension === ".js" && /^import .*["'];?\s*$/m.test(source));
  // Node's own TypeScript wants the real extension. The compiler wants that of its output, and none in CommonJS.
  const importsTypeScript = /(from|import) ["']\.[^"']*\.[cm]?ts["']/.test(source);
  const compiled = isModule || extension.length > ".ts".length ? extension.replace("ts", "js") : "";
  const specifier = `"./replace-guard.generated${importsTypeScript ? extension : compiled}"`;
  const isCommonJs = language === "javascript" && !isModule;
  return {
    language,
    isCommonJs,
    path,
    generatedPath: join(directory, `replace-guard.generated${extension}`),
    line: isCommonJs ? `require(${specifier});` : `import ${specifier};`,
    loads: /^\uFEFF?[ \t]*(import\s*|require\()["'][^"'\n]*replace-guard\.generated/m,
    withLine: withNodeLine,
    needsBuild,
  };
}

function pythonEntry(project: Project): EntryPoint {
  const main = mainOf(project);
  return {
    language: "python",
    path: [main, join(main, "__main__.py")].find(isFile),
    generatedPath: join(project.programDirectory, "replace_guard_generated.py"),
    // Sorted among the other imports, it could come after one that declares resources.
    line: "import replace_guard_generated  # noqa: F401  # isort: skip",
    loads: /^\uFEFF?[ \t]*(from \S+ )?import [\w.]*replace_guard_generated/m,
    withLine: withPythonLine,
    needsBuild: false,
  };
}

function goEntry({ programDirectory, runtimeOptions: { binary } }: Project, files: readonly string[]): EntryPoint {
  const [path, another] = files.filter(
    (file) =>
      dirname(file) === programDirectory && /(?<!_test)\.go$/.test(file) && readSource(file)?.includes("pulumi.Run("),
  );
  return {
    language: "go",
    path: another === undefined ? path : undefined,
    generatedPath: join(programDirectory, "replace_guard_generated.go"),
    line: "replaceGuard(ctx)",
    loads: /^[ \t]*replaceGuard\(\w+\)/m,
    withLine: withGoLine,
    needsBuild: Boolean(binary),
  };
}

export function findEntryPoint(project: Project, files: readonly string[]): EntryPoint {
  const { runtime = "unknown" } = project;
  if (runtime === "nodejs" || runtime === "bun") return nodeEntry(project, files);
  if (runtime === "python") return pythonEntry(project);
  if (runtime === "go") return goEntry(project, files);
  throw new InputError(
    `replace-guard writes code for TypeScript, JavaScript, Python and Go, and this project's runtime is ${word(runtime)}. Make the change that each finding gives.`,
  );
}
