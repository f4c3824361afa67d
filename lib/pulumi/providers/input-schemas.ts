import { cached } from "../../util/memo";
import type { Answer } from "../../model/oracle";
import { inputTypesOf, type InputTypes } from "../../properties/input-types";
import type { Provider } from "./provider";

/** The inputs in each provider's schema, fetched once for all provider resources of one plugin. */
export class InputSchemas {
  private readonly loaded = new Map<string, Promise<Answer<InputTypes>>>();

  of(provider: Provider): Promise<Answer<InputTypes>> {
    const { name, version, parameter } = provider.request;
    return cached(this.loaded, JSON.stringify([name, version, parameter]), async (): Promise<Answer<InputTypes>> => {
      try {
        const answer = await provider.schema();
        return "gap" in answer ? answer : { value: inputTypesOf(answer.value) };
      } catch {
        // What it sent is not JSON, or not a schema.
        return { gap: { kind: "provider", why: "refused", plugin: name, call: "GetSchema" } };
      }
    });
  }
}
