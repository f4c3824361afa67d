import { cached } from "../../util/memo";
import type { Answer } from "../../model/oracle";
import { inputTypesOf, type InputTypes } from "../../properties/input-types";
import type { Provider } from "./provider";
import { cacheFileOf } from "./schemas";

/** Change it with the layout of InputTypes. */
const FORMAT = "inputs 1";

/** The inputs in each provider's schema. They are kept on disk, since the largest schemas take minutes to build. */
export class InputSchemas {
  private readonly loaded = new Map<string, Promise<Answer<InputTypes>>>();

  constructor(private readonly pulumiHome: string) {}

  of(provider: Provider): Promise<Answer<InputTypes>> {
    const { name, version, parameter } = provider.request;
    const key = JSON.stringify([FORMAT, name, version, parameter]);
    return cached(this.loaded, key, async (): Promise<Answer<InputTypes>> => {
      const file = cacheFileOf<InputTypes>(provider, key, this.pulumiHome);
      try {
        const kept = file?.read();
        if (kept) return { value: kept };
        const answer = await provider.schema();
        if ("gap" in answer) return answer;
        const types = inputTypesOf(answer.value);
        file?.write(types);
        return { value: types };
      } catch {
        // What it sent is not JSON, or not a schema.
        return { gap: { kind: "provider", why: "refused", plugin: name, call: "GetSchema" } };
      }
    });
  }
}
