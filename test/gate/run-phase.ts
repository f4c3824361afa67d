// Drives a phase directly, for what the harness has no words for: flags, stored options, notes and failures.
import { NO_FLAGS } from "../../lib/model/flags";
import { State } from "../../lib/model/state";
import { PreviewPhase } from "../../lib/gate/preview";
import { UpdatePhase } from "../../lib/gate/update";
import { fakePlan } from "../../lib/testing/fake-engine";
import { fakeOracle } from "../../lib/testing/fake-oracle";
import { goalsFrom, stateFrom } from "../../lib/testing/specs";
import { configOf } from "../../policies";

export const DB = "aws:rds/instance:Instance";
export const FIRST = "acme:index:First";
export const place = { stack: "dev", project: "shop" };
const rules = { replaceOn: { "*": ["key", "engine"] }, deleteFirst: [FIRST] };

export const INLINE = () => Promise.resolve({ gap: { kind: "engine", why: "inline" } });

/** `oracle` overrides some of the fake's answers, and `wrap` may stand between the pack and all of them. */
export async function runPhase(mode, scenario, past = {}) {
  const { before, after, stored = {}, leftOver = () => [], flags = {}, oracle = {}, options = {}, ...rest } = scenario;
  const {
    wrap = (answers) => answers,
    engine,
    stackConfig = {},
    debug,
    drive = (phase, all) => phase.replay(all),
  } = rest;
  const resources = stateFrom(before, place).resources.map((old) => ({ ...old, ...stored[old.name] }));
  const state = new State(resources, leftOver(resources));
  const goals = goalsFrom(after, state, place);
  const fake = fakeOracle(rules, true);
  const fakeEngine = async () => ({ value: await fakePlan(state, goals, fake, { hidesNewValues: mode === "update" }) });
  const { previewInEngine, ...answers } = wrap({ ...fake, ...oracle, previewInEngine: engine ?? fakeEngine });

  const asked = [];
  const run = {
    ...{ stack: "dev", language: "nodejs", stackConfig, state, debug, oracle: answers },
    config: configOf(options),
    flags: flags ? { ...NO_FLAGS, ...flags } : undefined,
    previewInEngine: (reason) => (asked.push(reason), previewInEngine(reason)),
  };
  const phase = mode === "update" ? new UpdatePhase(run, past) : new PreviewPhase(run);
  const findings = await drive(phase, goals);
  const blocked = findings.filter(({ level }) => level === "mandatory").map(({ name, id }) => name ?? id);
  return { findings, blocked, asked, notes: await phase.notes?.() };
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
