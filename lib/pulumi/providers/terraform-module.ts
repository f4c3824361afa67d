import type { ProviderDiff } from "../../model/oracle";
import type { Prior, Resource } from "../../model/resource";
import { compareInputs } from "../../properties/compare";
import { pluginRequestOf } from "./plugin";

/**
 * A second copy of the Terraform module provider must not be asked about a module. It would run Terraform, which
 * writes the module's state to the working directory of the engine's own copy. Nor is there a need: it never replaces.
 */
export const runsTerraform = (provider: Resource): boolean => pluginRequestOf(provider).name === "terraform-module";

/** What its `Diff` answers before it runs Terraform. A replace inside the module shows only in the engine's plan. */
export function moduleDiff(old: Prior, next: Resource): ProviderDiff {
  const changes = compareInputs(old.inputs, next.inputs) === "equal" ? "none" : "some";
  return { changes, changed: [], forcing: [], deleteFirst: false };
}
