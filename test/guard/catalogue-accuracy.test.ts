// Recomputes the catalogue's figures in docs/accuracy.md.
import assert from "node:assert/strict";
import { catalogueEntry } from "../../lib/guard/catalogue";
import { holdsData } from "../fixtures/labelled-types.json";

const isGuarded = (type: string) => (catalogueEntry(type)?.class ?? "routine") !== "routine";
const typesLabelled = (label: boolean) =>
  Object.entries(holdsData).flatMap(([type, holds]) => (holds === label ? [type] : []));

describe("the catalogue, on 200 model-labelled types from public programs", () => {
  it("guards 37 of the 38 that hold data", () => {
    const types = typesLabelled(true);
    assert.equal(types.length, 38);
    // Removing a user is ordinary work, so users are routine.
    assert.deepEqual(
      types.filter((type) => !isGuarded(type)),
      ["keycloak:index/user:User"],
    );
  });

  it("guards 2 of the 162 others", () => {
    const types = typesLabelled(false);
    assert.equal(types.length, 162);
    // These hold nothing, but their IDs stay taken after a delete.
    assert.deepEqual(types.filter(isGuarded), [
      "gcp:iam/workloadIdentityPool:WorkloadIdentityPool",
      "gcp:iam/workloadIdentityPoolProvider:WorkloadIdentityPoolProvider",
    ]);
  });
});
