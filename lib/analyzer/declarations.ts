// What the pack tells the engine about itself, in both of its forms.
import { POLICIES } from "../../policies";
import type { Policy } from "../findings/policy";
import { own } from "../properties/value";
import type { PolicyConfig } from "../settings/config";
import type { Session } from "./session";

export const PACK = {
  name: "replace-guard",
  displayName: "Replace Guard",
  description: "Stops the replace nobody meant.",
  tags: ["replace", "data-loss"],
};

/** The engine fills each setting that the user left out with the `default` in its schema. */
export function declarationOf(policy: Policy, defaults: ReadonlyMap<string, PolicyConfig>) {
  const { name, displayName, description, remediation, severity } = policy;
  const { level = policy.level, properties = {} } = defaults.get(name) ?? {};
  const schemas = Object.entries(policy.options).map(([key, { schema, fallback }]) => {
    return [key, { ...schema, default: own(properties, key) ?? fallback }] as const;
  });
  return {
    name,
    displayName,
    description,
    severity,
    remediationSteps: remediation,
    enforcementLevel: level,
    configSchema: { properties: Object.fromEntries(schemas) },
  };
}

export const policyNamed = (name: string): Policy | undefined => POLICIES.find((policy) => policy.name === name);

type Run = Pick<Session, "hasStack" | "configs">;

/** `pulumi policy analyze` names no stack, so it has no before and after. */
export const isApplicable = (policy: Policy, run: Run): boolean => run.hasStack || !policy.needsChange;

export const NOT_APPLICABLE = "There is no change to judge.";

export const isEnabled = ({ name }: Policy, run: Run): boolean =>
  (run.configs?.get(name)?.level ?? "disabled") !== "disabled";

/** Undefined if no policy has anything to do in this run. */
export const firstActivePolicy = (run: Run): Policy | undefined =>
  POLICIES.find((policy) => isApplicable(policy, run) && isEnabled(policy, run));
