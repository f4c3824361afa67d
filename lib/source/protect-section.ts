import { tableCode, type Section, type SourceLanguage, type TableReader } from "./section";

export type Protection = { readonly stack: string; readonly resource: string };

export const readProtections = (table: TableReader): Protection[] => table("protections", ["stack", "resource"]);

/** Called only for a list that is not empty. */
export function protectSection(protections: readonly Protection[], language: SourceLanguage): Section {
  const rows = protections.map(({ stack, resource }) => ({ stack, resource }));
  return { code: tableCode("protections", rows, language) };
}
