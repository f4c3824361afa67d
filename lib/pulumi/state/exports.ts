import { lazy } from "../../util/memo";
import { LARGE_DOCUMENT_BYTES } from "../../util/memory";
import { MAX_STATE_MB, type Answer, type StateFailure } from "../../model/oracle";
import type { Prior } from "../../model/resource";
import type { State } from "../../model/state";
import { capture, type Launch } from "../host/child";
import { isSelfManaged, type Host } from "../host/host";
import type { Parameter } from "../providers/plugin";
import { readDeployment, type Deployment } from "./deployment";
import { shareRepeatedInputs } from "./repeated-inputs";

interface Exported extends Deployment {
  /** The extension package of each resource that has one, by URN. */
  readonly extensions: ReadonlyMap<string, Parameter>;
}

interface StoredExtensions {
  readonly deployment: {
    readonly extensions?: Readonly<Record<string, Parameter>>;
    readonly resources?: readonly { readonly urn: string; readonly extensionRef?: string }[];
  } | null;
}

function extensionsIn({ deployment }: StoredExtensions): Map<string, Parameter> {
  const { extensions, resources = [] } = deployment ?? {};
  if (!extensions) return new Map();
  return new Map(
    resources.flatMap(({ urn, extensionRef = "" }) =>
      extensions[extensionRef] ? [[urn, extensions[extensionRef]]] : [],
    ),
  );
}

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
    const hasPassphrase = ["PULUMI_CONFIG_PASSPHRASE", "PULUMI_CONFIG_PASSPHRASE_FILE"].some(
      (name) => name in process.env,
    );
    if (typeof plain !== "string" && plain.usesPassphrase && !hasPassphrase)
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
    const qualified = [identity.organization || "organization", identity.project, identity.stack].join("/");
    const result = await this.exportAs(qualified, flags, launch);
    // The oldest layout of a self-managed backend knows a stack only by its bare name.
    const mayBeLegacy = result === "failed" && isSelfManaged(identity) && project !== undefined;
    return mayBeLegacy ? this.exportAs(identity.stack, flags, launch) : result;
  }

  private async exportAs(name: string, flags: readonly string[], launch: Launch): Promise<Exported | StateFailure> {
    const args = ["stack", "export", `--stack=${name}`, "--non-interactive", ...flags];
    const result = await capture(this.host.executable, args, launch, MAX_STATE_MB * 2 ** 20);
    if ("failure" in result) return result.failure;
    try {
      const document: unknown = JSON.parse(result.output);
      const deployment = readDeployment(document);
      if (result.output.length > LARGE_DOCUMENT_BYTES) deployment.state.resources.forEach(shareRepeatedInputs);
      return { ...deployment, extensions: extensionsIn(document as StoredExtensions) };
    } catch {
      return "unreadable";
    }
  }
}
