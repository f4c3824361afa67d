import type { ReportViolation, ResourceValidation, ResourceValidationPolicy, StackValidation } from "@pulumi/policy";
import { POLICIES } from "../../../policies";
import { Config } from "../../settings/config";
import { mergeLayers } from "../../settings/layers";
import type { Finding } from "../../model/finding";
import { InputError } from "../../util/input-error";
import type { Policy } from "../../findings/policy";
import { own } from "../../properties/value";
import { intercept } from "./intercept";
import { Session } from "./session";

export type SdkPolicy = ResourceValidationPolicy & { readonly validateStack?: StackValidation };

/** The SDK takes this form too, although its types do not say so. It lets one hook speak for every policy. */
type ReportAs = (violation: {
  name: string;
  message: string;
  description?: string;
  severity?: string;
  urn?: string;
  enforcementLevel: string;
}) => void;

function reportAll(findings: readonly Finding[], report: ReportViolation): void {
  for (const { policy: name, message, urn, level } of findings) {
    const { description, severity } = POLICIES.find((policy) => policy.name === name) ?? {};
    (report as unknown as ReportAs)({ name, message, description, severity, urn, enforcementLevel: level });
  }
}

/** The policies as the SDK wants them, with `options` as their defaults. */
export function sdkPolicies(options: object, { alone }: { alone: boolean }): SdkPolicy[] {
  const defaults = mergeLayers(POLICIES, options);
  const { mistakes } = new Config(POLICIES, defaults);
  if (mistakes.length > 0) throw new InputError(`The options of replace-guard have a mistake. ${mistakes.join(" ")}`);

  const session = new Session(defaults, alone);
  intercept(session, { alone });

  // The SDK decodes every resource anew for each hook, so once the levels are known only one policy keeps its hooks.
  const isApplicable = (policy: Policy) => session.hasStack || !policy.needsChange;
  const reportingPolicy = () =>
    POLICIES.find(
      (policy) => isApplicable(policy) && (session.configs?.get(policy.name)?.level ?? "disabled") !== "disabled",
    );
  const hasHooks = (policy: Policy) => !session.configs || !isApplicable(policy) || policy === reportingPolicy();

  return POLICIES.map((policy) => {
    const { name, displayName, description, remediation, severity } = policy;
    const { level, properties = {} } = defaults.get(name) ?? {};
    const schemas = Object.entries(policy.options).map(([key, { schema, fallback }]) => {
      return [key, { ...schema, default: own(properties, key) ?? fallback }] as const;
    });
    const NO_CHANGE = "There is no change to judge.";
    const resourceHook: ResourceValidation = async (args, report) => {
      if (!isApplicable(policy)) args.notApplicable(NO_CHANGE);
      reportAll(await session.resourceFindings(args.urn), report);
    };
    const stackHook: StackValidation = async (args, report) => {
      if (!isApplicable(policy)) args.notApplicable(NO_CHANGE);
      reportAll(await session.stackFindings(), report);
    };
    return {
      name,
      displayName,
      description,
      severity,
      remediationSteps: remediation,
      enforcementLevel: level,
      configSchema: { properties: Object.fromEntries(schemas) as NonNullable<SdkPolicy["configSchema"]>["properties"] },
      get validateResource() {
        return hasHooks(policy) ? [resourceHook] : [];
      },
      get validateStack() {
        return hasHooks(policy) ? stackHook : undefined;
      },
    };
  });
}
