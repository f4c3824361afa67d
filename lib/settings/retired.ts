// Values of guard-settings that earlier releases took. Stored settings may hold them, and each now means the default.
import { own, type Bag } from "../properties/value";

interface Retired {
  readonly holds: (value: unknown) => boolean;
  /** The same, for an editor. */
  readonly schema: Bag;
}

export const RETIRED: Readonly<Record<string, Retired>> = {
  askEngine: { holds: (value) => value === "when-unsure", schema: { const: "when-unsure" } },
  catalogue: {
    holds: (value) => value === "latest" || typeof value === "number",
    schema: { anyOf: [{ type: "number" }, { const: "latest" }] },
  },
};

export const withoutRetired = (settings: Readonly<Record<string, unknown>>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(settings).filter(([key, value]) => !own(RETIRED, key)?.holds(value)));
