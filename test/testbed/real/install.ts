// Builds or installs the real providers and their servers, once. As a script, it does all of them.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { conda, goBuild } from "../install";

const BRIDGE = "github.com/pulumi/pulumi-terraform-bridge/v3/dynamic";
// Go ignores the `replace` lines of a dependency, so the bridge's own is repeated.
const SDK_FORK =
  "github.com/hashicorp/terraform-plugin-sdk/v2=github.com/pulumi/terraform-plugin-sdk/v2@v2.0.0-20250923233607-7f1981c8674a";
const KUBERNETES = "github.com/pulumi/pulumi-kubernetes/provider/v4";

const TERRAFORM_VERSIONS = { aws: "6.46.0", random: "3.9.0", tls: "4.3.0", postgresql: "1.26.0" };

/** Holds `pulumi-resource-terraform-provider` and `pulumi-resource-depot`. */
export const bridgeDir = () =>
  goBuild("bridge-3.120", ({ go, addSource, binDir }) => {
    go("mod", "edit", "-replace", SDK_FORK);
    go("get", "-tool", `${BRIDGE}@v3.120.0`);
    go("build", "-o", path.join(binDir, "pulumi-resource-terraform-provider"), BRIDGE);
    go("build", "-mod=mod", "-o", path.join(binDir, "pulumi-resource-depot"), addSource("sdkv2"));
  });

/** Holds `pulumi-resource-kubernetes` and its `schema.json`. */
export const kubernetesDir = () =>
  goBuild("kubernetes-provider-4.24", ({ go, addSource, moduleDir, binDir }) => {
    const source = addSource("kubernetes");
    go("get", `${KUBERNETES}/pkg/provider@v4.0.0-20260115033456-f47bc2d6f199`);
    const root = execFileSync("go", ["list", "-m", "-f", "{{.Dir}}", KUBERNETES], { cwd: moduleDir, encoding: "utf8" });
    const schema = fs.readFileSync(path.join(root.trim(), "cmd/pulumi-resource-kubernetes/schema.json"));
    for (const dir of [binDir, path.join(moduleDir, source)]) fs.writeFileSync(path.join(dir, "schema.json"), schema);
    go("build", "-mod=mod", "-o", path.join(binDir, "pulumi-resource-kubernetes"), source);
  });

export type TerraformName = keyof typeof TERRAFORM_VERSIONS;

export function terraformProvider(name: TerraformName) {
  const [program, version] = [`terraform-provider-${name}`, TERRAFORM_VERSIONS[name]];
  const plugins = path.join(conda(`${program}-${version}`, [`${program}=${version}`]), "../plugins");
  const file = fs.readdirSync(plugins, { recursive: true, encoding: "utf8" }).find((entry) => entry.includes(program))!;
  // The bridge takes the provider's name from this path, and finds the versioned file beside it.
  return path.join(plugins, path.dirname(file), program);
}

export const motoDir = () => conda("moto-5.1", ["moto=5.1", "flask", "flask-cors"]);
export const postgresDir = (name = "postgresql-18") => conda(name, ["postgresql=18"]);
export const clusterDir = () => conda("kubernetes-server-1.34", ["kubernetes-server=1.34", "etcd"]);

if (require.main === module) {
  for (const name of Object.keys(TERRAFORM_VERSIONS)) console.log(terraformProvider(name as TerraformName));
  for (const install of [motoDir, postgresDir, clusterDir, bridgeDir, kubernetesDir]) console.log(install());
}
