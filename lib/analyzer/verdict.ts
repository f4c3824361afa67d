import { POLICIES } from "../../policies";
import type { Finding } from "../model/finding";
import { packageVersion } from "../pulumi/installation";
import { isApplicable, isEnabled, LEVEL, SEVERITY, type Run } from "./declarations";
import { verdictMessage } from "./messages";

/** The pack as the engine knows it. */
export interface ServedPack {
  readonly name: string;
  readonly version?: string;
  /** The names of all its policies, if it is a company's pack. */
  readonly policies: readonly string[];
}

/** The response to `Analyze` and `AnalyzeStack`. */
export function verdictOf(findings: readonly Finding[], run: Run & { readonly pack: ServedPack }): Buffer {
  if (findings.length === 0 && run.hasStack) return Buffer.alloc(0);
  const { name: packName, version: packVersion = packageVersion() } = run.pack;
  const diagnostics = findings.map(({ policy: policyName, message, urn, level }) => {
    const { description, severity } = POLICIES.find(({ name }) => name === policyName) ?? {};
    const rating = { level: LEVEL[level], severity: severity && SEVERITY[severity] };
    return { policyName, packName, packVersion, description, message, urn, ...rating };
  });
  const notApplicable = POLICIES.filter((policy) => isEnabled(policy, run) && !isApplicable(policy, run)).map(
    ({ name }) => ({ policyName: name, reason: "There is no change to judge." }),
  );
  return verdictMessage.encode({ diagnostics, notApplicable });
}
