// The pieces of which the generated file is made. Users' names appear only in tables, as string literals.
import { literal } from "../wording/text";

export type SourceLanguage = "typescript" | "javascript" | "python" | "go";

export interface Section {
  readonly code: string;
  /** Python modules or Go packages, besides Pulumi's SDK. */
  readonly imports?: readonly string[];
  /** Go runs nothing by being loaded, so these statements go in the function that the program calls. */
  readonly goSetup?: string;
}

export type Row<Column extends string> = Readonly<Record<Column, string>>;

/** Reads back what `tableCode` wrote. A table that is not there has no rows. */
export type TableReader = <Column extends string>(name: string, columns: readonly Column[]) => Row<Column>[];

export function tableName(name: string, language: SourceLanguage): string {
  if (language === "python") return name.replace(/[A-Z]/g, "_$&").toUpperCase();
  return language === "go" ? `replaceGuard${name.charAt(0).toUpperCase()}${name.slice(1)}` : name;
}

/** With no quote inside it, a formatter that prefers the other kind of quote changes only its ends. */
const text = (value: string) =>
  literal(value).replace(/\\.|'/g, (found) => ({ '\\"': "\\u0022", "'": "\\u0027" })[found] ?? found);

/** Declares sorted rows, one field to a line, which is how each language's formatter leaves them. */
export function tableCode(name: string, rows: readonly Row<string>[], language: SourceLanguage): string {
  const columns = Object.keys(rows[0] ?? {});
  const width = Math.max(...columns.map((column) => column.length));
  const declared = tableName(name, language);
  const body = (open: string, field: (column: string, value: string) => string, close: string) => {
    const fields = (row: Row<string>) => columns.map((column) => field(column, text(row[column] ?? "")));
    return [...new Set(rows.map((row) => [open, ...fields(row), close].join("\n")))].sort().join("\n");
  };
  if (language === "python")
    return `${declared} = [\n${body("    dict(", (column, value) => `        ${column}=${value},`, "    ),")}\n]`;
  if (language !== "go")
    return `const ${declared} = [\n${body("  {", (column, value) => `    ${column}: ${value},`, "  },")}\n];`;
  const goField = (column: string, value: string) => `\t\t${`${column}:`.padEnd(width + 1)} ${value},`;
  return `var ${declared} = []struct{ ${columns.join(", ")} string }{\n${body("\t{", goField, "\t},")}\n}`;
}
