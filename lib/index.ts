import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PolicyPack, type Policies } from "@pulumi/policy";
import type { ReplaceGuardOptions } from "./settings/options";
import { PACK } from "./analyzer/declarations";
import { sdkPolicies } from "./analyzer/policies";
import { exportEarly } from "./pulumi/open-stack";

export type { Finding } from "./model/finding";
export type { Selector } from "./guard/selector";
export type { AllowRule, GuardSettings, ReplaceGuardOptions } from "./settings/options";
export type { Level } from "./model/level";

/** A whole policy pack: `new ReplaceGuard()` is all that its index needs. */
export class ReplaceGuard extends PolicyPack {
  constructor({ name = PACK.name, ...options }: ReplaceGuardOptions & { name?: string } = {}) {
    exportEarly();
    super(name, {
      policies: sdkPolicies(options, { alone: true }),
      displayName: name === PACK.name ? PACK.displayName : name,
      description: PACK.description,
      readme: readFileSync(join(__dirname, "../../README.md"), "utf8"),
      tags: PACK.tags,
    });
  }
}

/** The policies, to spread into a pack of your own. Call it before `new PolicyPack`, and once. */
export function replaceGuardPolicies(options: ReplaceGuardOptions = {}): Policies {
  exportEarly();
  return sdkPolicies(options, { alone: false });
}
