import type { Finding } from "../../model/finding";
import type { Oracle } from "../../model/oracle";
import { asGoal } from "../../model/resource";
import type { State } from "../../model/state";
import { UpdatePhase } from "../../gate/update";
import { accessTo } from "../../pulumi/stack-run";
import type { Config } from "../../settings/config";
import { languageOf } from "../../wording/code";
import type { CurrentStack } from "../current-stack";

/**
 * What would block an update in which the program asks for just what state holds: a provider that refuses the pack, a
 * tainted or drifted resource, an unfinished replace, or a mandatory policy that the stack does not yet meet.
 */
export async function blocksWithoutAChange(
  { host, exports, stackConfig }: CurrentStack,
  state: State,
  oracle: Oracle,
  config: Config,
): Promise<Finding[]> {
  const phase = new UpdatePhase({
    config,
    stackConfig,
    ...accessTo(host, exports, state),
    oracle,
    stack: host.stackName,
    language: languageOf(host.project?.runtime),
  });
  // The engine sends a policy neither a resource that is only read, nor one inside a Terraform module.
  const sent = state.resources.filter(({ external, viewOf }) => !external && viewOf === undefined);
  const findings: Finding[] = [];
  for (const old of sent) findings.push(...(await phase.resource(asGoal(old))));
  findings.push(...(await phase.stack(sent)));
  return findings.filter(({ level }) => level === "mandatory");
}
