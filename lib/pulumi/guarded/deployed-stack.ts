import { isDeepStrictEqual } from "node:util";
import type { Tags } from "../../guard/selector";
import { upstreamOf } from "../../model/state";
import type { Config } from "../../settings/config";
import { InputError } from "../../util/input-error";
import type { RunPulumi } from "../host/child";
import { identityOf, stackNameOf, type StackIdentity } from "../host/identity";
import type { Deployment } from "../state/deployment";
import { exportStack } from "../state/export";
import { stackTagsFor } from "../state/stack-tags";

export interface DeployedStack extends Deployment {
  readonly identity: StackIdentity;
  /** The name that `--stack` takes. */
  readonly name: string;
}

/** Gives the standard output of a Pulumi command that succeeds. */
export type AskPulumi = (args: readonly string[]) => Promise<string>;

const runningBy =
  (ask: AskPulumi): RunPulumi =>
  async (args) => ({ code: 0, output: await ask(args) });

const flagsFor = (named: string | undefined) => (named === undefined ? [] : [`--stack=${named}`]);

export async function exportOf(ask: AskPulumi, named: string | undefined): Promise<Deployment> {
  const exported = await exportStack(runningBy(ask), flagsFor(named));
  if (typeof exported !== "string") return exported;
  throw new InputError("The output of pulumi stack export is cut short, or is not a Pulumi state.");
}

/** The named stack, or the selected one. */
export async function identifyStack(
  ask: AskPulumi,
  named: string | undefined,
): Promise<Omit<DeployedStack, keyof Deployment>> {
  const shown = await ask([
    "stack",
    "--show-name",
    "--fully-qualify-stack-names",
    "--non-interactive",
    ...flagsFor(named),
  ]);
  const identity = identityOf(shown.trim());
  return { identity, name: named ?? stackNameOf(identity) };
}

/** No secret is decrypted. */
export async function readDeployedStack(ask: AskPulumi, named: string | undefined): Promise<DeployedStack> {
  return { ...(await identifyStack(ask, named)), ...(await exportOf(ask, named)) };
}

export const readStackTags = (
  ask: AskPulumi,
  { name }: Pick<DeployedStack, "name">,
  config: Config,
): Promise<Tags | undefined> => stackTagsFor(config, name, runningBy(ask));

const MAX_JUDGEMENTS = 3;

/**
 * Judges a destroy, and judges it again if somebody deployed in the meantime. Pulumi cannot tie a destroy to a state,
 * so start it as soon as this resolves.
 */
export async function judgeUntilCurrent<Verdict>(
  ask: AskPulumi,
  deployed: DeployedStack,
  judge: (deployed: DeployedStack) => Promise<Verdict>,
): Promise<Verdict> {
  const contentOf = ({ state }: Deployment) => [state.resources, state.leftOver];
  for (let round = 0; round < MAX_JUDGEMENTS; round++) {
    const verdict = await judge(deployed);
    const current = await exportOf(ask, deployed.name);
    if (isDeepStrictEqual(contentOf(current), contentOf(deployed))) return verdict;
    deployed = { ...deployed, ...current };
  }
  throw new InputError("The stack keeps changing, so nothing was destroyed. Try again when its update has ended.");
}

/**
 * Whether `destroy --exclude-protected` leaves every resource, as the CLI's `getProtectedExcludes` reckons it.
 * The CLI then ends without a plan, and that is the one case in which no plan is a pass.
 */
export function isWhollyProtected({ state }: Deployment): boolean {
  const kept = new Set<string | undefined>();
  for (const old of state.resources.toReversed()) {
    if (!old.protect && !kept.has(old.urn)) return false;
    for (const urn of [old.parent, ...old.dependencies, ...upstreamOf(old)]) kept.add(urn);
  }
  return true;
}
