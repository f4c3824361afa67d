import { compareInputs, fingerprint, isBookkeeping, keysOfBoth } from "./compare";
import { isReorderedText } from "./joined";
import type { Path } from "./path";
import { fromStored } from "./stored";
import { contains, hasUnknown, isBag, isList, isOpaque, isSecret, isUnknown, own, unwrap, type Value } from "./value";

const COSMETIC = ["case", "whitespace", "json", "secretness"] as const;
export type CosmeticKind = (typeof COSMETIC)[number];

/** `opaque`: one side cannot be read. Where a secret holds several kinds, the earliest here names it. */
const KINDS = ["value", "unknown", "opaque", "order", ...COSMETIC] as const;
export type EditKind = (typeof KINDS)[number];

export interface Edit {
  readonly path: Path;
  readonly kind: EditKind;
}

export const isCosmetic = (kind: EditKind | undefined): kind is CosmeticKind => COSMETIC.some((k) => k === kind);

/** The smallest differences between two values. No path leads into a secret. */
export function edits(before: Value | undefined, after: Value | undefined, path: Path = []): Edit[] {
  if (isUnknown(unwrap(after))) return [{ path, kind: "unknown" }];
  if (isOpaque(before) || isOpaque(after)) return [{ path, kind: "opaque" }];
  if (isSecret(before) || isSecret(after)) {
    const kind = editKind(unwrap(before), unwrap(after)) ?? (isSecret(before) !== isSecret(after) && "secretness");
    return kind ? [{ path, kind }] : [];
  }
  if (isBag(before) && isBag(after)) {
    return keysOfBoth(before, after, isBookkeeping).flatMap((key) =>
      edits(own(before, key), own(after, key), [...path, key]),
    );
  }
  if (isList(before) && isList(after) && before.length === after.length) return listEdits(before, after, path);
  if (compareInputs(before, after) === "equal") return [];
  return [{ path, kind: typeof before === "string" && typeof after === "string" ? textEdit(before, after) : "value" }];
}

/** One word for all the differences between two values, or undefined if there are none. */
export function editKind(before: Value | undefined, after: Value | undefined): EditKind | undefined {
  const found = new Set(edits(before, after).map((edit) => edit.kind));
  return KINDS.find((kind) => found.has(kind));
}

function listEdits(before: readonly Value[], after: readonly Value[], path: Path): Edit[] {
  const found = before.flatMap((member, i) => edits(member, after[i], [...path, i]));
  if (found.every((edit) => edit.kind === "order" || edit.kind === "secretness")) return found;
  const comparable = !hasUnknown(after) && !contains([before, after], isOpaque);
  const reordered = comparable && fingerprint(before, "unordered") === fingerprint(after, "unordered");
  return reordered ? [{ path, kind: "order" }] : found;
}

function textEdit(before: string, after: string): EditKind {
  const [documentBefore, documentAfter] = [asJson(before), asJson(after)];
  if (documentBefore !== undefined && documentAfter !== undefined) {
    const kinds = edits(documentBefore, documentAfter).map(({ kind }) => kind);
    const isEdited = kinds.some((kind) => kind !== "order" && kind !== "json");
    if (isEdited || longNumbers(before) !== longNumbers(after)) return "value";
    return kinds.includes("order") ? "order" : "json";
  }
  if (isReorderedText(before, after)) return "order";
  const squeeze = (text: string) => text.replace(/\s+/g, "");
  if (squeeze(before) === squeeze(after)) return "whitespace";
  return squeeze(before).toLowerCase() === squeeze(after).toLowerCase() ? "case" : "value";
}

/** JSON.parse rounds these, so that two different ids could look equal. */
const longNumbers = (json: string) => (json.match(/\d{16,}/g) ?? []).sort().join();

function asJson(text: string): Value | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return fromStored(JSON.parse(text) as Value);
  } catch {
    return undefined;
  }
}
