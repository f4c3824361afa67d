// The recorded promises that a later release breaks on purpose. Each is in the changelog, and the test holds the code to
// what stands here instead.
import type { Verdict } from "./release";

interface Broken {
  /** Message ids that are no longer given, by policy. */
  readonly ids?: Readonly<Record<string, readonly string[]>>;
  readonly variables?: readonly string[];
  /** Today's verdict, by the name of the scenario. */
  readonly scenarios?: Readonly<Record<string, Verdict>>;
}

const blockedBy = (policy: string, id: string): Verdict => ({
  blocked: true,
  findings: [{ policy, id, level: "mandatory" }],
});

export const BROKEN: Readonly<Record<string, Broken>> = {
  "0.2.0": {
    // A run with no plan now names the resources that it could not check, under the id `resources`.
    ids: { "no-unverified-change": ["plan", "doubt"] },
    // It raised `askEngine` to what is now the default.
    variables: ["REPLACE_GUARD_ASK_ENGINE"],
    scenarios: {
      // It was reported once it was done. Now it is stopped.
      "a delete in an update": blockedBy("no-guarded-delete", "removed"),
      // The second edition of the catalogue only warned. Now each of its types either blocks or is routine.
      "a replace of a volume at Hetzner": blockedBy("no-guarded-replace", "replaced"),
      "a replace of an SSM parameter, with the latest catalogue": { blocked: false, findings: [] },
      // A rule must select the resource as it is deployed.
      "a rule that selects the new name only": blockedBy("no-guarded-replace", "replaced"),
    },
  },
};
