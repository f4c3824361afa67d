import { lazy } from "../../util/memo";
import type { Answer, StateFailure } from "../../model/oracle";
import type { Prior } from "../../model/resource";
import type { State } from "../../model/state";
import { runInBackground } from "../host/background";
import { hasPassphrase } from "../host/environment";
import type { Host } from "../host/host";
import { fullNameOf, isSelfManaged } from "../host/identity";
import type { Parameter } from "../providers/plugin";
import { exportStack, type Exported } from "./export";

/** The stack's state, exported once without secrets, and a second time with them only if somebody needs one. */
export class Exports {
  constructor(private readonly host: Host) {}

  private readonly plain = lazy(() => this.export([]));

  async state(): Promise<Answer<State>> {
    const deployment = await this.plain();
    return typeof deployment === "string" ? { gap: { kind: "state", why: deployment } } : { value: deployment.state };
  }

  /** The state as it is now, in the middle of an update or at its end. It is not kept. */
  async currentState(): Promise<State | undefined> {
    const deployment = await this.export([]);
    return typeof deployment === "string" ? undefined : deployment.state;
  }

  async extensionOf({ urn }: Prior): Promise<Parameter | undefined> {
    const deployment = await this.plain();
    return typeof deployment === "string" ? undefined : deployment.extensions.get(urn);
  }

  private readonly decrypted = lazy(async (): Promise<Answer<State>> => {
    const plain = await this.plain();
    if (typeof plain !== "string" && plain.usesPassphrase && !hasPassphrase())
      return { gap: { kind: "secrets", why: "passphrase" } };
    const deployment = await this.export(["--show-secrets"]);
    return typeof deployment === "string" ? { gap: { kind: "secrets", why: "failed" } } : { value: deployment.state };
  });

  async reveal(old: Prior): Promise<Answer<Prior>> {
    const answer = await this.decrypted();
    if ("gap" in answer) return answer;
    const found = answer.value.get(old.urn);
    if (found?.created !== old.created || !found) return { gap: { kind: "secrets", why: "failed" } };
    return { value: { ...old, inputs: found.inputs, outputs: found.outputs } };
  }

  private async export(flags: readonly string[]): Promise<Exported | StateFailure> {
    const { launch, identity, project } = this.host;
    if (typeof launch === "string") return launch;
    const exportAs = async (name: string) => {
      const run = (args: readonly string[]) => runInBackground(this.host.executable, args, launch);
      const exported = await exportStack(run, [`--stack=${name}`, ...flags]);
      return exported === "not-found" ? "failed" : exported;
    };
    const result = await exportAs(fullNameOf(identity));
    // The oldest layout of a self-managed backend knows a stack only by its bare name.
    const mayBeLegacy = result === "failed" && isSelfManaged(identity) && project !== undefined;
    return mayBeLegacy ? exportAs(identity.stack) : result;
  }
}
