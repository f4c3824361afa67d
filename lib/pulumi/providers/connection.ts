import { status, type ServiceError } from "@grpc/grpc-js";
import type { Answer, Gap, ProviderFailure } from "../../model/oracle";
import { deadlineMs } from "../host/child";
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

  private send<Request, Response>(method: Method<Request, Response>, request: Partial<Request>, patience: number) {
    const options = { deadline: Date.now() + deadlineMs() * patience };
    return new Promise<Answer<Response | undefined>>((resolve) => {
      this.running.client.makeUnaryRequest(
        method.path,
        method.request.encode,
        method.response.decode,
        request,
        options,
        (error, value) => {
          resolve(
            error && !this.meansUnimplemented(error, method.name)
              ? { gap: this.gapFrom(error, method.name) }
              : { value },
          );
        },
      );
    });
  }

  /** The engine's `DiffConfig` excuses two errors of the Kubernetes provider: an old release's, and one over a kubeconfig. */
  private meansUnimplemented({ code, details }: ServiceError, call: string): boolean {
    const isExcused = /Unimplemented|cannot unmarshal string into Go value of type struct/.test(details);
    return code === status.UNIMPLEMENTED || (this.plugin === "kubernetes" && call === "DiffConfig" && isExcused);
  }

  private gapFrom({ code }: ServiceError, call: string): Gap {
    const isGone = code === status.UNAVAILABLE || code === status.CANCELLED;
    const why: ProviderFailure = code === status.DEADLINE_EXCEEDED ? "timeout" : isGone ? "crashed" : "refused";
    const gap: Gap = { kind: "provider", why, plugin: this.plugin, call };
    if (why === "refused") return this.broken ?? gap;
    this.running.stop();
    return (this.broken ??= gap);
  }
}
