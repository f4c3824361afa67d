import entries from "./catalogue.json";

export const CLASSES = ["data", "container", "identity", "undeletable", "routine"] as const;

/** A new row would block stacks that passed before, so rows come in editions that users opt in to. */
export const LATEST_EDITION = 2;

export interface CatalogueEntry {
  readonly token: string;
  /** One of CLASSES. `routine` is not guarded unless a selector asks for it. */
  readonly class: string;
  readonly loss: string;
  /** The edition that first listed the type. */
  readonly edition: number;
}

const rows = Object.entries<{ class: string; loss: string; spellings?: string[]; edition?: number }>(entries).map(
  ([token, row]) => ({
    token,
    edition: 1,
    ...row,
  }),
);

// Where a spelling has several owners the first wins, and a type's own row wins over all.
const bySpelling = new Map<string, CatalogueEntry>([
  ...rows.toReversed().flatMap((row) => (row.spellings ?? []).map((spelling) => [spelling, row] as const)),
  ...rows.map((row) => [row.token, row] as const),
]);

export function catalogueEntry(type: string): CatalogueEntry | undefined {
  return bySpelling.get(type) ?? bySpelling.get(type.replace(/^(azure-native:\w+\/v)\w+:/, "$1*:"));
}

/** Today's token for a type that has had several. */
export const canonicalType = (type: string): string => catalogueEntry(type)?.token ?? type;
