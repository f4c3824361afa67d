import type { StackRun } from "../gate/stack-run";
import { NO_FLAGS } from "../model/flags";
import type { Oracle } from "../model/oracle";
import type { Goal } from "../model/resource";
import type { State } from "../model/state";
import { lazy } from "../util/memo";
import { FakeEngine } from "./fake-engine";

/** All that a phase asks of the world, answered by the fake engine. `read` holds the URNs that the program only reads. */
export function fakeRun(
  state: State,
  goals: readonly Goal[],
  read: readonly string[],
  oracle: Oracle,
  mode: "preview" | "update",
) {
  const engine = new FakeEngine(state, oracle, mode === "update");
  const plan = lazy(() => engine.plan(goals, read));
  return {
    state,
    oracle,
    flags: NO_FLAGS,
    previewInEngine: async () => ({ plan: await plan() }),
    currentState: () => plan().then(() => engine.stateAfter(read)),
    mayImport: () => Promise.resolve(false),
  } satisfies Partial<StackRun>;
}
