// What the pack tells the engine about itself, in both of its forms.
import type { Policy } from "../findings/policy";
import { own } from "../properties/value";
import type { PolicyConfig } from "../settings/config";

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

/** The numbers on the wire. */
export const LEVEL = { advisory: 0, mandatory: 1, disabled: 2 };
export const SEVERITY = { low: 1, medium: 2, high: 3, critical: 4 };

export interface Run {
  readonly hasStack: boolean;
  /** Undefined until the engine has sent them. */
  readonly configs?: ReadonlyMap<string, PolicyConfig>;
}

/** `pulumi policy analyze` names no stack, so it has no before and after. */
export const isApplicable = (policy: Policy, run: Run): boolean => run.hasStack || !policy.needsChange;

export const isEnabled = ({ name }: Policy, run: Pick<Run, "configs">): boolean =>
  (run.configs?.get(name)?.level ?? "disabled") !== "disabled";
