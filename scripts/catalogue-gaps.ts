// Compares the catalogue with a provider's unpacked Node or Python SDK: npx tsx scripts/catalogue-gaps.ts SDK_DIRECTORY
import fs from "node:fs";
import path from "node:path";
import { CATALOGUE, catalogueEntry } from "../lib/guard/catalogue";
import { signsOfData } from "../lib/guard/signs-of-data";
import { packageOf } from "../lib/model/urn";

export interface SdkType {
  readonly token: string;
  readonly properties: readonly string[];
}

/** How Pulumi's code generator writes a resource's token and its properties, for each kind of source file. */
const GENERATED: Record<string, { token: RegExp; property: RegExp } | undefined> = {
  ".js": { token: /__pulumiType = ['"]([^'":]+:[^'":]+:\w+)['"]/, property: /nputs\["(\w+)"\] =/g },
  ".py": {
    token: /__self__\)\.__init__\(\s*['"]([^'":]+:[^'":]+:\w+)['"]/,
    property: /@pulumi\.getter(?:\(name="|\s+def )(\w+)/g,
  },
};

/** An operator defines these, so the Kubernetes SDK has none of them. */
const CUSTOM_RESOURCE = /^kubernetes:[^:]+\/v\*:/;

export function typesIn(directory: string): SdkType[] {
  return fs.readdirSync(directory, { recursive: true, encoding: "utf8" }).flatMap((file) => {
    const patterns = GENERATED[path.extname(file)];
    if (!patterns || file.split(path.sep).includes("node_modules")) return [];
    const source = fs.readFileSync(path.join(directory, file), "utf8");
    const token = patterns.token.exec(source)?.[1];
    if (!token || token.startsWith("pulumi:")) return [];
    return [{ token, properties: [...new Set([...source.matchAll(patterns.property)].map((match) => match[1]))] }];
  });
}

/** The types that may need a row, those with the most signs first, and the rows whose token the SDK lacks. */
export function gapsIn(types: readonly SdkType[]) {
  const packages = new Set(types.map(({ token }) => packageOf(token)));
  const found = new Set(types.map(({ token }) => catalogueEntry(token)?.token));
  return {
    unlisted: types
      .filter(({ token }) => !catalogueEntry(token))
      .map((type) => ({ token: type.token, signs: signsOfData(type.token, type.properties) }))
      .filter(({ signs }) => signs.length > 0)
      .sort((a, b) => b.signs.length - a.signs.length || a.token.localeCompare(b.token, "en")),
    gone: CATALOGUE.map(({ token }) => token).filter(
      (token) => packages.has(packageOf(token)) && !found.has(token) && !CUSTOM_RESOURCE.test(token),
    ),
  };
}

function report(directory: string | undefined): string {
  if (!directory) throw new Error("Usage: npx tsx scripts/catalogue-gaps.ts SDK_DIRECTORY");
  const types = typesIn(directory);
  if (types.length === 0) throw new Error(`${directory} holds no resource of a Node or Python SDK of Pulumi.`);
  const { unlisted, gone } = gapsIn(types);
  return [
    `Types that show signs of holding data and are not in the catalogue: ${unlisted.length} of ${types.length}`,
    ...unlisted.map(({ token, signs }) => `  ${token}  (${signs.join(", ")})`),
    `Tokens of the catalogue that this SDK lacks: ${gone.length}`,
    ...gone.map((token) => `  ${token}`),
  ].join("\n");
}

if (require.main === module) {
  try {
    console.log(report(process.argv[2]));
  } catch (error) {
    console.error((error as Error).message);
    process.exitCode = 2;
  }
}
