export interface Wording {
  readonly headline: string;
  readonly details?: readonly string[];
  /** Goes to the blocking finding about the same change, if there is one. */
  readonly advice?: readonly string[];
  /** Advice that several findings have in common: the first gives `line`, the others `again`. */
  readonly shared?: { readonly key: string; readonly line: string; readonly again: string };
}
