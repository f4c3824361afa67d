// Drives a phase directly, for what the harness has no words for: flags, stored options and failures.
import { PreviewPhase } from "../../lib/gate/preview";
import { UpdatePhase } from "../../lib/gate/update";
import { NO_FLAGS } from "../../lib/model/flags";
import { State } from "../../lib/model/state";
import { fakeOracle } from "../../lib/testing/fake-oracle";
import { fakeRun } from "../../lib/testing/fake-run";
import { goalsFrom, readsIn, stateFrom } from "../../lib/testing/specs";
import { configOf } from "../../policies";

export const DB = "aws:rds/instance:Instance";
export const FIRST = "acme:index:First";
export const place = { stack: "dev", project: "shop" };
const rules = { replaceOn: { "*": ["key", "engine"] }, deleteFirst: [FIRST] };

export const NO_PLAN = async () => ({ failure: "failed" });
export const NEVER = { "guard-settings": { askEngine: "never" } };

/** `oracle` overrides some of the fake's answers, and `wrap` may stand between the pack and all of them. */
export async function runPhase(mode, scenario, past = {}) {
  const { before, after, stored = {}, leftOver = () => [], flags = {}, oracle = {}, options = {}, ...rest } = scenario;
  const {
    wrap = (answers) => answers,
    engine,
    currentState,
    mayImport = false,
    stackConfig = {},
    debug,
    isPlanOnOffer,
    takesExclude = false,
    drive = (phase, all) => phase.replay(all),
  } = rest;
  const resources = stateFrom(before, place).resources.map((old) => ({ ...old, ...stored[old.name] }));
  const state = new State(resources, leftOver(resources));
  const goals = goalsFrom(after, state, place);
  const fake = fakeOracle(rules, true);
  const world = fakeRun(state, goals, readsIn(after, place), fake, mode);
  const { previewInEngine, ...answers } = wrap({
    ...fake,
    ...oracle,
    previewInEngine: engine ?? world.previewInEngine,
  });

  const asked = [];
  const run = {
    ...world,
    ...{ stack: "dev", language: "nodejs", stackConfig, state, debug, isPlanOnOffer, oracle: answers },
    ...(currentState && { currentState: async () => currentState(state) }),
    mayImport: async () => mayImport,
    takesExclude: () => takesExclude,
    config: configOf(options),
    flags: flags ? { ...NO_FLAGS, ...flags } : undefined,
    previewInEngine: (reason) => (asked.push(reason), previewInEngine(reason)),
  };
  const phase = mode === "update" ? new UpdatePhase(run, past) : new PreviewPhase(run);
  const findings = await drive(phase, goals);
  const blocked = findings.filter(({ level }) => level === "mandatory").map(({ name, id }) => name ?? id);
  return { findings, blocked, asked };
}

export const root = (key, type = "acme:index:Root") => ({ type, name: "root", inputs: { key } });
export const below = (type, name, source, key, more = {}) => ({
  type,
  name,
  inputs: { key },
  inputsFrom: { key: source },
  ...more,
});
export const database = (name, more = {}) => ({ type: DB, name, inputs: { identifier: "orders" }, ...more });
