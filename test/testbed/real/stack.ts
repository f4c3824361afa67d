// A test stack whose plugins are real providers.
import fs from "node:fs";
import path from "node:path";
import { DEFAULT_VERSION } from "../resources";
import { TestStack } from "../stack";
import { type TerraformName, bridgeDir, kubernetesDir, terraformProvider } from "./install";

const PLUGINS = { "terraform-provider": bridgeDir, depot: bridgeDir, kubernetes: kubernetesDir };

export type Plugin = keyof typeof PLUGINS;

export async function realStack(plugin: Plugin) {
  const stack = await TestStack.create({ cli: "3.277", env: { AWS_EC2_METADATA_DISABLED: "true" } });
  const pluginDir = path.join(stack.home, "plugins", `resource-${plugin}-v${DEFAULT_VERSION}`);
  const program = `pulumi-resource-${plugin}`;
  fs.mkdirSync(pluginDir, { recursive: true });
  fs.symlinkSync(path.join(PLUGINS[plugin](), program), path.join(pluginDir, program));
  return stack;
}

/** The `package` of a resource that the dynamic bridge serves from a Terraform provider. */
export function terraformPackage(name: TerraformName) {
  const parameter = JSON.stringify({ local: { path: terraformProvider(name) } });
  return {
    baseProviderName: "terraform-provider",
    baseProviderVersion: DEFAULT_VERSION,
    baseProviderDownloadUrl: "",
    packageName: name,
    // The bridge gives every local provider this version.
    packageVersion: "0.0.0",
    base64Parameter: Buffer.from(parameter).toString("base64"),
  };
}
