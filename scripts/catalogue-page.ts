// Writes the tables of docs/catalogue.md from lib/guard/catalogue.json: npx tsx scripts/catalogue-page.ts
import fs from "node:fs";
import path from "node:path";
import { CATALOGUE, CLASSES, type CatalogueEntry } from "../lib/guard/catalogue";
import { packageOf } from "../lib/model/urn";

export const PAGE = path.join(__dirname, "../docs/catalogue.md");

/** The prose above this line is written by hand, and kept. */
const MARKER = "<!-- scripts/catalogue-page.ts writes everything below. -->";

const code = (text: string) => `\`${text}\``;

// Prettier would pad every row to the longest, so that one new row could rewrite them all.
function table(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const lines = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return ["<!-- prettier-ignore -->", ...lines].join("\n");
}

const providers = [...new Set(CATALOGUE.map(({ token }) => packageOf(token)))].sort();
const entriesOf = (provider: string) => CATALOGUE.filter(({ token }) => packageOf(token) === provider);

function counts(): string {
  const countsOf = (entries: readonly CatalogueEntry[]) => [
    entries.filter((entry) => entry.class !== "routine").length,
    entries.filter((entry) => entry.class === "routine").length,
  ];
  return table(
    ["Provider", "Guarded", "Class `routine`"],
    [
      ...providers.map((name) => [`[${name}](#${name})`, ...countsOf(entriesOf(name))]),
      ["All", ...countsOf(CATALOGUE)],
    ],
  );
}

function section(provider: string): string[] {
  const entries = entriesOf(provider).sort((a, b) => a.token.localeCompare(b.token, "en"));
  const rows = CLASSES.flatMap((name) => entries.filter((entry) => entry.class === name)).map((entry) => [
    entry.riskyReplace ? `${entry.class}, risky` : entry.class,
    [code(entry.token), ...(entry.terraform ?? []).map(code)].join("<br>"),
    entry.ifReplaced ? `${entry.loss}. _${entry.ifReplaced}_` : entry.loss,
  ]);
  return [`### ${provider}`, table(["Class", "Type", "You lose"], rows)];
}

export function withCurrentTables(page: string): string {
  if (!page.includes(MARKER)) throw new Error(`${PAGE} has lost the line ${MARKER}`);
  return `${[page.slice(0, page.indexOf(MARKER)) + MARKER, counts(), ...providers.flatMap(section)].join("\n\n")}\n`;
}

if (require.main === module) fs.writeFileSync(PAGE, withCurrentTables(fs.readFileSync(PAGE, "utf8")));
