import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";
import noImportCircle from "./scripts/no-import-circle.mjs";

/** From the top down. A folder may import only from the rows below its own. */
const LAYERS = [
  ["lib/cli", "lib/automation", "lib/testing"],
  ["lib/analyzer"],
  ["lib/gate"],
  ["lib/source"],
  ["lib/pulumi"],
  ["lib/review"],
  ["policies"],
  ["lib/findings"],
  ["lib/settings"],
  ["lib/wording"],
  ["lib/guard"],
  ["lib/model"],
  ["lib/properties"],
  ["lib/util"],
];

/** Only these may touch the outside world. */
const WITH_IO = ["lib/cli", "lib/automation", "lib/testing", "lib/analyzer", "lib/source", "lib/pulumi"];
const IO = ["@pulumi/*", "@grpc/*", "node:fs*", "node:child_process", "node:net", "node:http*"];

const directionOfImports = LAYERS.flatMap((folders, row) =>
  folders.map((folder) => {
    const notBelow = LAYERS.slice(0, row + 1).flatMap((others) => others.filter((other) => other !== folder));
    const names = notBelow.map((other) => other.replace("lib/", "")).join("|");
    const patterns = [{ regex: `^(\\.\\./)+(lib/)?(${names})(/|$)`, message: "Import only from the folders below." }];
    if (!WITH_IO.includes(folder)) patterns.push({ group: IO, message: "I/O belongs in lib/pulumi." });
    return { files: [`${folder}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
  }),
);

export default typescript.config(
  { ignores: ["dist", "test/fixtures", "**/node_modules"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["index.ts", "lib/**/*.ts", "policies/**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { local: { rules: { "no-import-circle": noImportCircle } } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "local/no-import-circle": "error",
    },
  },
  {
    files: ["lib/**/*.ts"],
    ignores: ["lib/pulumi/host/child.ts"],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        ...["cross-spawn", "node:child_process"].map((name) => ({
          name,
          allowTypeImports: true,
          message: "Start a process with lib/pulumi/host/child.ts.",
        })),
      ],
    },
  },
  {
    files: ["test/**/*.ts", "bench/**/*.ts", "scripts/**/*.ts", "examples/**/*.ts"],
    extends: [typescript.configs.recommended],
  },
  { files: ["test/**", "examples/**"], languageOptions: { globals: globals.mocha } },
  directionOfImports,
);
