import { terraformPackage } from "../../testbed/real/stack";
import { kind } from "./edit";

export const awsProvider = (inputs: object) =>
  kind({ type: "pulumi:providers:aws", package: terraformPackage("aws") })("moto", inputs);

export function aws(type: string, defaults?: (name: string) => object) {
  const module = type[0].toLowerCase() + type.slice(1);
  return kind({ type: `aws:index/${module}:${type}`, package: terraformPackage("aws"), provider: "moto" }, defaults);
}
