import type { Change, Decide, Replace } from "../model/change";
import type { Goal, Prior } from "../model/resource";
import { cached } from "../util/memo";
import { stackFrames } from "../util/stack-frames";
import type { Changes, FindStep } from "./changes";
import { comingProviderReplace } from "./coming-provider-replace";
import { DeletedWithRoot } from "./deleted-with-root";
import { explainEngineStep } from "./engine-step";
import type { StackFacts } from "./stack-facts";
import { replaceOf } from "./upstream";

/** Turns the step of each resource into a change with its causes. */
export class ChangeFinder implements Changes {
  private readonly found = new Map<Goal, Promise<Change>>();
  private readonly comingReplaces = new Map<Goal, Promise<Replace | undefined>>();
  private readonly withRoot: DeletedWithRoot;

  constructor(
    readonly facts: StackFacts,
    private readonly findStep?: FindStep,
  ) {
    this.withRoot = new DeletedWithRoot(facts, this.of);
  }

  // Starting from a fresh task keeps a long chain from overflowing the stack.
  readonly of: Decide = (next) =>
    cached(this.found, next, () =>
      Promise.resolve(next)
        .then((goal) => this.explained(goal))
        .catch((error: unknown) => this.failed(next, error)),
    );

  deletedWithRoot(old: Prior, current: Goal) {
    return this.withRoot.of(old, current);
  }

  async comingReplaceOfProvider({ provider }: Goal): Promise<Replace | undefined> {
    const goal = this.facts.program.get(provider);
    return goal && cached(this.comingReplaces, goal, () => comingProviderReplace(this, goal));
  }

  supposing(goal: Goal, change: Change): Changes {
    const changes = new ChangeFinder(this.facts, this.findStep);
    changes.found.set(goal, Promise.resolve(change));
    return changes;
  }

  private async explained(next: Goal): Promise<Change> {
    const old = this.facts.program.priorOf(next);
    if (!old || old.external || old.pendingReplacement) return { op: "create", next };
    if (old.custom && !next.custom && !next.provider)
      return replaceOf(old, next, [{ kind: "forced", by: "component" }]);
    const step = next.step ? { value: next.step } : await this.findStep?.(this, old, next);
    if (!step) return { op: "same", old, next };
    if ("gap" in step) return { op: "unverified", old, next, gap: step.gap };
    const change = await explainEngineStep(this, old, next, step.value);
    const doubt = change.op === "replace" && !change.sure ? await this.unverifiedDependency(next) : undefined;
    return doubt ? { op: "unverified", old, next, gap: doubt.gap } : change;
  }

  /** An unknown value is likely to stay the same only if its source is not replaced, and of this one nobody knows. */
  private async unverifiedDependency(next: Goal) {
    const dependencies = this.facts.program.reachedBefore(next, next.outcome?.dependencies ?? []);
    return (await Promise.all(dependencies.map(this.of))).find((change) => change.op === "unverified");
  }

  /** An error over one resource leaves that one unverified, and the others' changes stand. */
  private failed(next: Goal, error: unknown): Change {
    const old = this.facts.program.priorOf(next);
    if (!old) throw error;
    this.facts.debug?.(`Explaining a change threw ${stackFrames(error)}`);
    return { op: "unverified", old, next, gap: { kind: "pack", why: "error" } };
  }
}
