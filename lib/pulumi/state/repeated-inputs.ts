import { isDeepStrictEqual } from "node:util";
import type { Prior } from "../../model/resource";
import { own, type Value } from "../../properties/value";

/** Most providers repeat a resource's inputs among its outputs. To save memory, this makes both refer to one copy. */
export function shareRepeatedInputs({ inputs, outputs }: Pick<Prior, "inputs" | "outputs">): void {
  for (const [key, input] of Object.entries(inputs)) {
    if (isDeepStrictEqual(input, own(outputs, key))) (outputs as Record<string, Value>)[key] = input;
  }
}
