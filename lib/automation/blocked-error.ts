import type { Finding } from "../model/finding";
import { asText } from "../wording/report";

/** A mandatory finding stopped the operation. `cause` is Pulumi's own error, where Pulumi failed on it. */
export class BlockedError extends Error {
  override readonly name = "BlockedError";

  constructor(
    /** Every finding, the advisory ones included. */
    readonly findings: readonly Finding[],
    options?: ErrorOptions,
  ) {
    super(asText(findings).trimEnd(), options);
  }
}
