import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

const forbid = (files, group) => ({
  files,
  rules: { "no-restricted-imports": ["error", { patterns: [{ group, message: "Imports point one way." }] }] },
});
const io = ["**/pulumi/**", "**/cli/**", "**/testing/**", "@pulumi/*", "node:fs*", "node:child_process"];

export default typescript.config(
  { ignores: ["dist", "test/fixtures", "**/node_modules"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["index.ts", "lib/**/*.ts", "policies/**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
  },
  {
    files: ["test/**/*.ts", "bench/**/*.ts", "demo/**/*.ts", "examples/**/*.ts"],
    extends: [typescript.configs.recommended],
  },
  { files: ["test/**", "examples/**"], languageOptions: { globals: globals.mocha } },
  forbid(["policies/**", "lib/{config,guard,wording}/**", "lib/{run,review,policy}.ts"], io),
  forbid(["lib/plan/**"], [...io, "**/policies/**", "**/wording/**"]),
  forbid(["lib/properties/**"], [...io, "**/plan/**", "**/guard/**", "**/policies/**"]),
);
