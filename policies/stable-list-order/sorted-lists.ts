import type { Path } from "../../lib/properties/path";
import type { SelectorFields } from "../../lib/guard/selector";

export interface SortedRule extends SelectorFields {
  readonly path: Path;
  /** What to sort members by, when they are objects. */
  readonly by?: Path;
}

/** Lists whose order means nothing, and yet shows up as a diff. Never add one where order is priority. */
export const BUILT_IN_SORTED: readonly SortedRule[] = [
  { type: "aws:route53/resolverEndpoint:ResolverEndpoint", path: ["ipAddresses"], by: ["subnetId"] },
  { type: "aws-native:route53resolver:ResolverEndpoint", path: ["ipAddresses"], by: ["subnetId"] },
  { type: "azure:keyvault/keyVault:KeyVault", path: ["accessPolicies"], by: ["objectId"] },
  { type: "azure-native:keyvault*:Vault", path: ["properties", "accessPolicies"], by: ["objectId"] },
  { type: "fastly:index/serviceVcl:ServiceVcl", path: ["gzips"], by: ["name"] },
];
