// The built-in types. docs/catalogue.md is made from this data, and says how to add a row.
import rows from "./catalogue.json";

export const CLASSES = ["data", "container", "identity", "undeletable", "routine"] as const;

export interface CatalogueEntry {
  /** `/v*` stands for any API version: of azure-native, of google-native, or of a Kubernetes custom resource. */
  readonly token: string;
  /** One of CLASSES. `routine` is not guarded unless a selector asks for it. */
  readonly class: string;
  /** On a `routine` row: a replace causes an outage or a loss, which is worth an advisory. */
  readonly riskyReplace?: boolean;
  /** The words that follow "You lose:". They are true of a delete and of a replace alike. */
  readonly loss: string;
  /** A further sentence, which is true of a replace only. */
  readonly ifReplaced?: string;
  /** Tokens that the type had earlier. */
  readonly spellings?: readonly string[];
  /** Its names in Terraform, by which it is found in a Terraform module or a `terraform-provider` package. */
  readonly terraform?: readonly string[];
}

export const CATALOGUE: readonly CatalogueEntry[] = Object.entries<Omit<CatalogueEntry, "token">>(rows).map(
  ([token, row]) => ({ token, ...row }),
);

// Where a spelling has several owners the first wins, and a type's own row wins over all.
const bySpelling = new Map([
  ...CATALOGUE.toReversed().flatMap((entry) => (entry.spellings ?? []).map((spelling) => [spelling, entry] as const)),
  ...CATALOGUE.map((entry) => [entry.token, entry] as const),
]);

/** A token does not show where Terraform's name had its underscores, so names are compared without them. */
const letters = (name: string) => name.replaceAll("_", "").toLowerCase();

const byTerraformName = new Map(
  CATALOGUE.flatMap((entry) => (entry.terraform ?? []).map((name) => [letters(name), entry])),
);

const entryOfToken = (type: string) =>
  bySpelling.get(type) ?? bySpelling.get(type.replace(/^([^:]+:[^:/]+\/v)\w+:/, "$1*:"));

/**
 * The Terraform name in a type that was made from one:
 * - `PACKAGE:tf:aws_db_instance` is inside a Terraform module. The user names the package.
 * - `aws:index/dbInstance:DbInstance` is from a `terraform-provider` package. That of `google-beta` stands for `google_`.
 */
function terraformNameIn(type: string): string | undefined {
  const inModule = /^[^:]+:tf:(\w+)$/.exec(type);
  return (inModule ?? /^([a-z\d]+)(?:-beta)?:index\/\w+:(\w+)$/.exec(type))?.slice(1).join("_");
}

export function catalogueEntry(type: string): CatalogueEntry | undefined {
  return entryOfToken(type) ?? byTerraformName.get(letters(terraformNameIn(type) ?? ""));
}

/** Today's token for a type that has had several. One found by its Terraform name keeps its own, as no alias can join the two. */
export const canonicalType = (type: string): string => entryOfToken(type)?.token ?? type;
