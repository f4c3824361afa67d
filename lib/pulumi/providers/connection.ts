import type { Answer, Gap, ProviderFailure } from "../../model/oracle";
import { deadlineMs } from "../host/deadline";
import type { CallFailure } from "../wire/grpc-client";
import type { Running } from "./launch";
import type { Method } from "./messages";

/** More would only queue in the provider, where they would use up their deadline. */
const MAX_CALLS_AT_ONCE = 8;

/** Calls to one provider process. After a crash or a hang, every call gives that same gap at once. */
export class Connection {
  private broken?: Gap;
  private active = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(
    readonly running: Running,
    private readonly plugin: string,
  ) {}

  /** The value is undefined if the provider does not implement the method. */
  async call<Request, Response>(
    method: Method<Request, Response>,
    request: () => Partial<Request>,
    patience = 1,
  ): Promise<Answer<Response | undefined>> {
    if (this.active++ >= MAX_CALLS_AT_ONCE) await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return this.broken ? { gap: this.broken } : await this.send(method, request(), patience);
    } finally {
      this.active--;
      this.waiting.shift()?.();
    }
  }

  private async send<Request, Response>(
    method: Method<Request, Response>,
    request: Partial<Request>,
    patience: number,
  ): Promise<Answer<Response | undefined>> {
    const result = await this.running.client.call(method.path, method.request.encode(request), deadlineMs() * patience);
    if ("failure" in result)
      return this.meansUnimplemented(result.failure, method.name)
        ? { value: undefined }
        : { gap: this.gapFrom(result.failure, method.name) };
    try {
      return { value: method.response.decode(result.response) };
    } catch {
      return { gap: this.gapFrom({ status: "INTERNAL", details: "" }, method.name) };
    }
  }

  /** The engine's `DiffConfig` excuses two errors of the Kubernetes provider: an old release's, and one over a kubeconfig. */
  private meansUnimplemented({ status, details }: CallFailure, call: string): boolean {
    const isExcused = /Unimplemented|cannot unmarshal string into Go value of type struct/.test(details);
    return status === "UNIMPLEMENTED" || (this.plugin === "kubernetes" && call === "DiffConfig" && isExcused);
  }

  private gapFrom({ status }: CallFailure, call: string): Gap {
    const isGone = status === "UNAVAILABLE" || status === "CANCELLED";
    const why: ProviderFailure = status === "DEADLINE_EXCEEDED" ? "timeout" : isGone ? "crashed" : "refused";
    const gap: Gap = { kind: "provider", why, plugin: this.plugin, call };
    if (why === "refused") return this.broken ?? gap;
    this.running.stop();
    return (this.broken ??= gap);
  }
}
