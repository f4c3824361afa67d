import { upstreamOf } from "../../model/state";
import { isSelfManaged, type StackIdentity } from "../host/host";
import { parseJson } from "../json-file";
import { readDeployment, type Deployment } from "../state/deployment";

export interface DeployedStack extends Deployment {
  readonly identity: StackIdentity;
  /** The name that `--stack` takes. */
  readonly name: string;
}

/** Gives the standard output of a Pulumi command that succeeds. */
export type AskPulumi = (args: readonly string[]) => Promise<Buffer>;

/** The named stack, or the selected one. No secret is decrypted. */
export async function readDeployedStack(ask: AskPulumi, named: string | undefined): Promise<DeployedStack> {
  const flags = ["--non-interactive", ...(named === undefined ? [] : [`--stack=${named}`])];
  const qualified = (await ask(["stack", "--show-name", "--fully-qualify-stack-names", ...flags])).toString().trim();
  const [stack = "", project = "", organization = ""] = qualified.split("/").reverse();
  const identity = { organization, project, stack };
  const exported = parseJson(await ask(["stack", "export", ...flags]), "The output of pulumi stack export");
  return { ...readDeployment(exported), identity, name: named ?? (isSelfManaged(identity) ? stack : qualified) };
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
