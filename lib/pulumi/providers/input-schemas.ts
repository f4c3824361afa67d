import { cached } from "../../util/memo";
import type { Answer } from "../../model/oracle";
import { inputTypesOf, type InputTypes } from "../../properties/input-types";
import type { Provider } from "./provider";
import { cacheFileOf, fromSchema } from "./schemas";

/** Change it with the layout of InputTypes. */
const FORMAT = "inputs 1";

/** The inputs in each provider's schema. They are kept on disk, since the largest schemas take minutes to build. */
export class InputSchemas {
  private readonly loaded = new Map<string, Promise<Answer<InputTypes>>>();

  constructor(private readonly pulumiHome: string) {}

  of(provider: Provider): Promise<Answer<InputTypes>> {
    const { name, version, parameter } = provider.request;
    const key = JSON.stringify([FORMAT, name, version, parameter]);
    return cached(this.loaded, key, async () =>
      fromSchema(provider, cacheFileOf<InputTypes>(provider, key, this.pulumiHome), inputTypesOf),
    );
  }
}
