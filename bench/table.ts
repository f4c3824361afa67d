export type Row = Record<string, string | number>;

/** Markdown, with the first row's keys as headings. */
export function table(rows: readonly Row[]) {
  const headings = Object.keys(rows[0]);
  const cells = [headings, ...rows.map((row) => headings.map((heading) => String(row[heading])))];
  const widths = headings.map((_, column) => Math.max(3, ...cells.map((line) => line[column].length)));
  const lines = [cells[0], widths.map((width) => "-".repeat(width)), ...cells.slice(1)];
  return lines.map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}

export const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
export const megabytes = (mb: number) => `${Math.round(mb)} MB`;
export const thousands = (count: number) => count.toLocaleString("en-US");
