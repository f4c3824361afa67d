// Writes the files in config/ from the policies' own declarations: npx tsx scripts/settings-schema.ts
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { POLICIES } from "../policies";
import type { Policy } from "../lib/findings/policy";
import { LEVELS, mildest, type Level } from "../lib/model/level";
import { editorSchemaOf, type Option } from "../lib/settings/fields";
import { GUARD_SETTINGS } from "../lib/settings/guard-settings";
import { RETIRED } from "../lib/settings/retired";
import { skipOption } from "../lib/settings/selectors";

export const SCHEMA_FILE = join(__dirname, "../config/settings.schema.json");

const ref = (name: string) => ({ $ref: `#/definitions/${name}` });

const closed = (properties: object) => ({ type: "object", properties, additionalProperties: false });

const optionOf = (option: Option<unknown>) => ({ ...editorSchemaOf(option), default: option.fallback });

/** An editor must not mark a stored file as wrong over a value that the pack still takes. */
function withRetired(settings: Record<string, object>): Record<string, object> {
  const retired = Object.entries(RETIRED).map(([key, { schema }]): [string, object] => [
    key,
    key in settings ? { if: schema, else: settings[key] } : { ...schema, description: "It has no effect." },
  ]);
  return { ...settings, ...Object.fromEntries(retired) };
}

/** A level alone, or an object with `enforcementLevel` and the options. */
function entryOf({ name, description, level, options }: Pick<Policy, "description" | "options"> & Partial<Policy>) {
  const settings = Object.fromEntries(
    Object.entries(options).map(([key, option]) => [key, option === skipOption ? ref("skip") : optionOf(option)]),
  );
  return {
    description,
    default: level,
    if: { type: "object" },
    then: closed({
      enforcementLevel: ref("level"),
      ...(name === GUARD_SETTINGS.name ? withRetired(settings) : settings),
    }),
    else: ref("level"),
  };
}

export function settingsSchema(): object {
  const all = { name: "all", description: "The level of every policy that has none in this file.", options: {} };
  const entries = [all, ...POLICIES];
  const policies = Object.fromEntries(entries.map(({ name }) => [name, ref(name)]));
  const environments = {
    description: "ESC environments that supply more settings. Only Pulumi itself applies them.",
    type: "array",
    items: { type: "string" },
  };
  const exceptions = { description: "Pulumi's own exceptions. Only Pulumi itself applies them.", type: "object" };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "replace-guard settings",
    description: "A file for --policy-pack-config. Pulumi rejects a $schema key in it: map this schema in the editor.",
    type: "object",
    if: { required: ["version"] },
    then: closed({ version: { const: 2 }, policies: closed(policies), environments, exceptions }),
    else: closed({ ...policies, environments }),
    definitions: {
      level: {
        description: "mandatory blocks, and advisory warns. remediate counts as mandatory.",
        enum: [...LEVELS, "remediate"],
      },
      skip: optionOf(skipOption),
      ...Object.fromEntries(entries.map((entry) => [entry.name, entryOf(entry)])),
    },
  };
}

/** The shipped configs. Each gives every policy its default level, but none stricter than this. */
const STRICTEST: Readonly<Record<string, Level>> = { observe: "advisory", enforce: "mandatory", strict: "mandatory" };

async function writeJson(file: string, content: object) {
  writeFileSync(file, await format(JSON.stringify(content), { ...(await resolveConfig(file)), filepath: file }));
}

async function writeAll() {
  await writeJson(SCHEMA_FILE, settingsSchema());
  for (const [config, strictest] of Object.entries(STRICTEST)) {
    const file = join(__dirname, `../config/${config}.json`);
    const levels = POLICIES.map(({ name, level }) => [name, { enforcementLevel: mildest(level, strictest) }] as const);
    // The entries that the file has keep their order.
    await writeJson(file, { ...(JSON.parse(readFileSync(file, "utf8")) as object), ...Object.fromEntries(levels) });
  }
}

if (require.main === module) void writeAll();
