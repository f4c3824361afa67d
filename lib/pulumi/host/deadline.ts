// How long the product waits for Pulumi, a provider or a server.
import { DAY_MS } from "../../util/days";

/** The variable is in seconds. */
export function deadlineMs(variable = "REPLACE_GUARD_TIMEOUT", otherwiseMs = 60_000): number {
  const seconds = Number(process.env[variable]);
  return Math.min(seconds > 0 ? 1000 * seconds : otherwiseMs, DAY_MS);
}

export async function withDeadline<T>(work: Promise<T>, timeoutMs = deadlineMs()): Promise<T | "timeout"> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<"timeout">((resolve) => (timer = setTimeout(resolve, timeoutMs, "timeout")));
  return Promise.race([work, late]).finally(() => {
    clearTimeout(timer);
  });
}
