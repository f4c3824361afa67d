const FIELD = /"((?:[^"]|"")*)"|[^",\r\n]*/.source;
const FIRST_RECORD = new RegExp(`^(?:${FIELD})(?:,(?:${FIELD}))*(?=\\r?\\n|$)`);

/** A list in one flag or variable is a line of CSV. Like the CLI, this takes text that is not CSV for one value. */
export function readAsCsv(text: string): string[] {
  if (text === "") return [];
  const record = FIRST_RECORD.exec(text)?.[0];
  if (record === undefined) return [text];
  return [...`,${record}`.matchAll(new RegExp(`,(${FIELD})`, "g"))].map(
    ([, bare = "", inQuotes]) => inQuotes?.replaceAll('""', '"') ?? bare,
  );
}

export const asCsvField = (value: string): string => `"${value.replaceAll('"', '""')}"`;
