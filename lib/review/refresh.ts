import { reveal } from "./provider-step";
import type { Answer } from "../model/oracle";
import type { Prior } from "../model/resource";
import type { StackFacts } from "./stack-facts";

/** The old resource as the engine will compare it: exports are never refreshed. Undefined if it is gone. */
export async function refreshed(
  { scope, oracle, program }: StackFacts,
  stored: Prior,
): Promise<Answer<Prior | undefined>> {
  if (!scope.refreshes(stored)) return { value: stored };
  const old = await reveal(oracle, stored);
  return "gap" in old ? old : oracle.read(old.value, program.providerOfPrior(stored));
}
