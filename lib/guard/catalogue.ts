// The built-in types. docs/catalogue.md is made from this data, and says how to add a row.
import rows from "./catalogue.json";

export const CLASSES = ["data", "container", "identity", "undeletable", "routine"] as const;

/** A new row would block stacks that passed before, so rows come in editions that users opt in to. */
export const LATEST_EDITION = 2;

export interface CatalogueEntry {
  readonly token: string;
  /** One of CLASSES. `routine` is not guarded unless a selector asks for it. */
  readonly class: string;
  /** The edition that first listed the type. */
  readonly edition: number;
  /** The words that follow "You lose:". They are true of a delete and of a replace alike. */
  readonly loss: string;
  /** A further sentence, which is true of a replace only. */
  readonly ifReplaced?: string;
  /** Tokens that the type had earlier. `/v*` stands for any API version of azure-native. */
  readonly spellings?: readonly string[];
  /** Its names in Terraform, by which it is found inside a Terraform module. */
  readonly terraform?: readonly string[];
}

type Row = Omit<CatalogueEntry, "token" | "edition"> & { edition?: number };

export const CATALOGUE: readonly CatalogueEntry[] = Object.entries<Row>(rows).map(([token, row]) => ({
  token,
  edition: 1,
  ...row,
}));

// Where a spelling has several owners the first wins, and a type's own row wins over all.
const bySpelling = new Map([
  ...CATALOGUE.toReversed().flatMap((entry) => (entry.spellings ?? []).map((spelling) => [spelling, entry] as const)),
  ...CATALOGUE.map((entry) => [entry.token, entry] as const),
]);

const byTerraformName = new Map(CATALOGUE.flatMap((entry) => (entry.terraform ?? []).map((name) => [name, entry])));

const entryOfToken = (type: string) =>
  bySpelling.get(type) ?? bySpelling.get(type.replace(/^(azure-native:\w+\/v)\w+:/, "$1*:"));

/** A resource inside a Terraform module has a type such as `PACKAGE:tf:aws_db_instance`; the user names the package. */
export function catalogueEntry(type: string): CatalogueEntry | undefined {
  const terraformName = /^[^:]+:tf:(\w+)$/.exec(type)?.[1];
  return terraformName ? byTerraformName.get(terraformName) : entryOfToken(type);
}

/** Today's token for a type that has had several. A module's resource keeps its own, as no alias can join the two. */
export const canonicalType = (type: string): string => entryOfToken(type)?.token ?? type;
