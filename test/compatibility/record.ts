// Records what a release promises its users: npx tsx test/compatibility/record.ts BUILT_CHECKOUT
// A recording is never made again or edited: compatibility.test.ts holds all later code to it.
import fs from "node:fs";
import path from "node:path";
import type { Scenario } from "../../lib/testing";
import { APPROVABLE, RUNS, SCENARIOS } from "./cases";
import { Release, verdictOf, withoutLastDay, type CommandRun, type Verdict } from "./release";

const release = new Release(path.resolve(process.argv[2]));
const readJson = (file: string) => JSON.parse(fs.readFileSync(path.join(release.root, file), "utf8"));
const { checkChange, checkPreview } = release.load("testing");
const configFiles = fs.readdirSync(path.join(release.root, "config")).filter((file) => !file.includes("schema"));

const approvalsIn = ({ findings }: Verdict) => findings.flatMap(({ approval }) => approval ?? []);
const keysIn = ({ findings }: Verdict) => findings.map(withoutLastDay).flatMap(({ approvalKey }) => approvalKey ?? []);
const inSettings = (ids: string[]) => ({
  "guard-settings": { approvals: Object.fromEntries(ids.map((id) => [id, "Meant"])) },
});
const inStackConfig = (ids: string[]) => Object.fromEntries(ids.map((id) => [`replace-guard:approve-${id}`, "Meant"]));

async function scenarios() {
  const all: Record<string, Scenario> = { ...SCENARIOS };
  for (const [name, scenario] of Object.entries(APPROVABLE)) {
    const verdict = await checkChange(scenario);
    const [ids, keys] = [approvalsIn(verdict), keysIn(verdict)];
    const byKeys = (end: string) => ({ ...scenario, stackConfig: inStackConfig(keys.map((key) => key + end)) });
    all[`${name}, approved by key in settings`] = { ...scenario, config: inSettings(keys) };
    all[`${name}, approved by key in stack config`] = byKeys("");
    all[`${name}, approved by a key that has not expired`] = byKeys("/until-2999-12-31");
    all[`${name}, approved by a key that has expired`] = byKeys("/until-2020-01-01");
    const inStack = { ...scenario, stackConfig: inStackConfig(ids) };
    all[name] = scenario;
    all[`${name}, approved in settings`] = { ...scenario, config: inSettings(ids) };
    all[`${name}, approved in stack config`] = inStack;
    all[`${name}, approved where stacks may not`] = {
      ...inStack,
      config: { "guard-settings": { allowStackApprovals: false } },
    };
  }
  all["a replace, approved by a key for another cause"] = {
    ...APPROVABLE["a replace"],
    config: inSettings(
      keysIn(await checkChange(APPROVABLE["a replace"])).map((key) => key.replace(/[^/]+$/, "engine")),
    ),
  };
  for (const file of configFiles)
    all[`a copy of config/${file}`] = { ...APPROVABLE["a replace"], config: readJson(`config/${file}`) };

  const recorded = [];
  for (const [name, scenario] of Object.entries(all))
    recorded.push({ name, scenario, verdict: verdictOf(await checkChange(scenario)) });
  return recorded;
}

async function runs(previews: Record<string, { config?: object }>) {
  // These ids come from creation times in real state, which the harness's resources lack.
  const preview = previews["preview.json"];
  const ids = approvalsIn(await checkPreview(preview));
  const all: Record<string, CommandRun> = {
    ...RUNS,
    "approvals in --config": {
      args: ["check", "preview.json", "--config", "config.json", "--format", "json"],
      files: { "config.json": inSettings(ids) },
    },
    "approval keys in --config": {
      args: ["check", "preview.json", "--config", "config.json", "--format", "json"],
      files: { "config.json": inSettings(keysIn(await checkPreview(preview))) },
    },
    "approvals in the preview's stack config": {
      args: ["check", "preview.json", "--format", "json"],
      files: { "preview.json": { ...preview, config: { ...preview.config, ...inStackConfig(ids) } } },
    },
  };
  return Object.entries(all).map(([name, run]) => {
    const { status, stdout } = release.run({ ...run, files: { ...previews, ...run.files } });
    return { name, run, status, verdict: run.args.includes("json") ? verdictOf(JSON.parse(stdout)) : undefined };
  });
}

async function record() {
  const entries = Object.keys(release.manifest.exports).filter((entry) => release.manifest.exports[entry].types);
  const previews = Object.fromEntries(
    ["preview.json", "destroy-preview.json", "failed-preview.json"].map((name) => [
      name,
      readJson(`test/fixtures/${name}`),
    ]),
  );
  const rows = Object.entries<{ spellings?: string[] }>(readJson("lib/guard/catalogue.json"));
  const types = rows.flatMap(([token, { spellings = [] }]) => [token, ...spellings]);
  const commands = [...release.run({ args: ["--help"] }).stdout.matchAll(/^ {2}(?!help)([a-z]+) /gm)].map(
    ([, name]) => name,
  );
  const { POLICIES } = await import(path.join(release.root, "dist/policies/index.js"));
  return {
    values: Object.fromEntries(entries.map((entry) => [entry, Object.keys(release.load(entry))])),
    declarations: release.declarations(entries),
    configFiles,
    policies: (POLICIES as { name: string; level: string; messages: object }[]).map(({ name, level, messages }) => ({
      name,
      level,
      ids: Object.keys(messages),
    })),
    flags: Object.fromEntries(["", ...commands].map((command) => [command, release.flags(command)])),
    variables: release.documentedVariables(),
    guardedTypes: await release.blockedTypes([...new Set(types)].map((type) => type.replace("/v*:", "/v20230101:"))),
    scenarios: await scenarios(),
    previews,
    runs: await runs(previews),
  };
}

export type Recording = Awaited<ReturnType<typeof record>>;

void record().then((recording) => {
  const oneLineEach = (value: unknown) =>
    Array.isArray(value) ? `[\n${value.map((item) => JSON.stringify(item)).join(",\n")}\n]` : JSON.stringify(value);
  const parts = Object.entries(recording).map(([key, value]) => `"${key}": ${oneLineEach(value)}`);
  const file = path.join(__dirname, `../fixtures/releases/${release.manifest.version}.json`);
  fs.writeFileSync(file, `{\n${parts.join(",\n")}\n}\n`, { flag: "wx" });
});
