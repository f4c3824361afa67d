// Gets an update past the generated protection of the resources whose loss is waived.
//
// `--ignore-protect` would lift it from all the others too, and an update may do what its preview did not. So only
// these are unprotected, in state. The program still sets the option, so each step that keeps or replaces one of them
// protects it again. A destroy runs no program and does as it planned, so there the flag is exact.
import { holdsGeneratedProtect, type ProtectedSteps } from "../../model/generated-protect";
import type { Prior } from "../../model/resource";
import { State } from "../../model/state";
import { InputError } from "../../util/input-error";
import { liftingProtect, protectIsBack, protectIsNotBack, refusedByProtect } from "../../wording/protect-option";
import { IGNORE_PROTECT_SINCE } from "../host/cli-version";
import { exportOf, type AskPulumi, type DeployedStack } from "./deployed-stack";

export const IGNORE_PROTECT = "--ignore-protect";

/** Without the flag there is no whole plan to lift by. */
export const canLiftProtect = ({ state }: DeployedStack, cliMinor: number): boolean =>
  cliMinor >= IGNORE_PROTECT_SINCE && holdsGeneratedProtect(state);

/** The resources to lift. It throws where Pulumi would stop halfway, at the step of a protected resource. */
export function toLiftOrRefuse({ toLift, refused }: ProtectedSteps, stack: string): readonly Prior[] {
  if (refused.length > 0) throw new InputError(refusedByProtect(refused, stack));
  return toLift;
}

/** The stack as the update will find it. */
export function onceLifted(deployed: DeployedStack, lifted: readonly Prior[]): DeployedStack {
  const urns = new Set(lifted.map(({ urn }) => urn));
  const { resources, leftOver } = deployed.state;
  const unprotected = resources.map((old) => (urns.has(old.urn) ? { ...old, protect: false } : old));
  return { ...deployed, state: new State(unprotected, leftOver) };
}

export interface Lift {
  /** The name that `--stack` takes. */
  readonly stack: string;
  readonly resources: readonly Prior[];
}

export async function withProtectLifted<T>(
  lift: Lift | undefined,
  ask: AskPulumi,
  tell: (text: string) => void,
  update: () => Promise<T>,
): Promise<T> {
  if (!lift?.resources.length) return update();
  tell(liftingProtect(lift.resources, lift.stack));
  try {
    await editState("unprotect", lift, ask);
    return await update();
  } finally {
    const restored = await putBack(lift, ask);
    if (restored.length > 0) tell(protectIsBack(restored));
  }
}

const editState = (verb: "protect" | "unprotect", { stack, resources }: Lift, ask: AskPulumi) =>
  ask(["state", verb, "--yes", `--stack=${stack}`, ...resources.map(({ urn }) => urn)]);

/** Protects again those whose step did not run. */
async function putBack({ stack, resources }: Lift, ask: AskPulumi): Promise<readonly Prior[]> {
  let left = resources;
  try {
    const { state } = await exportOf(ask, stack);
    left = resources.filter(({ urn }) => {
      const now = state.get(urn);
      // Pulumi would refuse to make again a protected resource that a failed replace has deleted.
      return now?.hasProtectMark === true && !now.protect && !now.pendingReplacement;
    });
    if (left.length > 0) await editState("protect", { stack, resources: left }, ask);
    return left;
  } catch (error) {
    throw new InputError(protectIsNotBack(left, stack), { cause: error });
  }
}
