import type { ResourceValidation, ResourceValidationPolicy } from "@pulumi/policy";
import { POLICIES } from "../../policies";
import { noUnverifiedChange } from "../../policies/no-unverified-change";
import { Config } from "../settings/config";
import { mergeLayers } from "../settings/layers";
import { InputError } from "../util/input-error";
import { declarationOf } from "./declarations";
import { joinSdkServer, missingPolicy } from "./sdk-server";
import { Session } from "./session";

/** The policies as the SDK wants them, with `options` as their defaults. */
export function sdkPolicies(options: object, { alone }: { alone: boolean }): ResourceValidationPolicy[] {
  const defaults = mergeLayers(POLICIES, options);
  const { mistakes } = new Config(POLICIES, defaults);
  if (mistakes.length > 0) throw new InputError(`The options of replace-guard have a mistake. ${mistakes.join(" ")}`);

  const session = new Session(defaults);
  const hasJoined = joinSdkServer(session, { alone });

  return POLICIES.map((policy) => {
    const isServed = () => hasJoined() && session.configs?.has(policy.name) === true;
    // The session does the checking. This hook is only there to notice when it cannot.
    const alarm: ResourceValidation = async (_args, report) => {
      if (hasJoined() && !isServed()) throw missingPolicy(policy.name);
      if (hasJoined() || policy !== noUnverifiedChange) return;
      for (const { level, message } of await session.findingsIfNotJoined()) if (level === "mandatory") report(message);
    };
    return {
      ...(declarationOf(policy, defaults) as ResourceValidationPolicy),
      // The SDK decodes every resource anew for each hook, so a policy that is served keeps none.
      get validateResource() {
        return isServed() ? [] : [alarm];
      },
    };
  });
}
