// How tests describe a program. program.js turns the list into real resources.
import type { RegisterPackageArgs } from "@pulumi/pulumi/runtime";

/** Other resources are referred to by `key`, which defaults to `name`. */
export interface ResourceSpec {
  name: string;
  type: string;
  key?: string;
  inputs?: object;
  component?: boolean;
  parent?: string;
  provider?: string;
  /** The plugin version. `null` asks for none. */
  version?: string | null;
  options?: object;
  insideApplyOf?: [key: string, output: string, input?: string];
  get?: string;
  package?: RegisterPackageArgs;
}

export const DEFAULT_VERSION = "1.0.0";

export const ref = (key: string, output: string) => ({ $ref: [key, output] });
export const secret = (value: unknown) => ({ $secret: value });
export const asset = (text: string) => ({ $asset: text });
/** A hash of the value, made in an `apply`: nothing of the value shows in it. */
export const digest = (value: unknown) => ({ $digest: value });
export const concat = (...parts: unknown[]) => ({ $concat: parts });

export const packageOf = (type: string) => type.replace("pulumi:providers:", "").split(":")[0];

/** Generated SDKs always name their plugin's version. */
export function withVersion(spec: ResourceSpec): ResourceSpec {
  return spec.component || spec.package || packageOf(spec.type) === "pulumi"
    ? spec
    : { version: DEFAULT_VERSION, ...spec };
}

export function pluginOf(spec: ResourceSpec) {
  if (spec.component) return undefined;
  if (spec.package) return { name: spec.package.baseProviderName, version: spec.package.baseProviderVersion };
  return { name: packageOf(spec.type), version: spec.version ?? DEFAULT_VERSION };
}
