import type { ReportViolation, ResourceValidation, ResourceValidationPolicy, StackValidation } from "@pulumi/policy";
import { POLICIES } from "../../policies";
import { Config } from "../settings/config";
import { mergeLayers } from "../settings/layers";
import type { Finding } from "../model/finding";
import { InputError } from "../util/input-error";
import type { Policy } from "../findings/policy";
import { declarationOf, firstActivePolicy, isApplicable, NOT_APPLICABLE, policyNamed } from "./declarations";
import { intercept } from "./intercept";
import { Relay } from "./relay";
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
    const { description, severity } = policyNamed(name) ?? {};
    (report as unknown as ReportAs)({ name, message, description, severity, urn, enforcementLevel: level });
  }
}

/** The policies as the SDK wants them, with `options` as their defaults. */
export function sdkPolicies(options: object, { alone }: { alone: boolean }): SdkPolicy[] {
  const defaults = mergeLayers(POLICIES, options);
  const { mistakes } = new Config(POLICIES, defaults);
  if (mistakes.length > 0) throw new InputError(`The options of replace-guard have a mistake. ${mistakes.join(" ")}`);

  const session = new Session(defaults, alone);
  const relay = new Relay(session);
  intercept(relay, { alone });

  // The SDK decodes every resource anew for each hook, so once the levels are known only one policy keeps its hooks.
  const hasHooks = (policy: Policy) =>
    !session.configs?.has(policy.name) || !isApplicable(policy, session) || policy === firstActivePolicy(session);

  return POLICIES.map((policy) => {
    const resourceHook: ResourceValidation = async (args, report) => {
      if (!isApplicable(policy, session)) args.notApplicable(NOT_APPLICABLE);
      reportAll(await relay.resourceFindings(policy.name, args.urn), report);
    };
    const stackHook: StackValidation = async (args, report) => {
      if (!isApplicable(policy, session)) args.notApplicable(NOT_APPLICABLE);
      reportAll(await relay.stackFindings(policy.name), report);
    };
    return {
      ...(declarationOf(policy, defaults) as SdkPolicy),
      get validateResource() {
        return hasHooks(policy) ? [resourceHook] : [];
      },
      get validateStack() {
        return hasHooks(policy) ? stackHook : undefined;
      },
    };
  });
}
