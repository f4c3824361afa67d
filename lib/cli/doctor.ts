import { guardedBy } from "../guard/guard";
import { selectFrom, type SelectorFields } from "../guard/selector";
import type { Prior } from "../model/resource";
import type { State } from "../model/state";
import { packageOf } from "../model/urn";
import { hasSealed } from "../properties/value";
import { LiveOracle } from "../pulumi/live-oracle";
import { runsTerraform } from "../pulumi/providers/terraform-module";
import type { Config } from "../settings/config";
import { readStackApprovals } from "../settings/stack-approvals";
import { uniqueBy } from "../util/collections";
import { counted, inert, label, word } from "../wording/text";
import { checkFrom, checkText, hasFailed, type Check } from "./checkup/check";
import { checkMachine } from "./checkup/machine";
import { checkPlan, checkUpdate, rehearsalOf } from "./checkup/rehearsal";
import { configFrom } from "./config-file";
import { currentStack } from "./current-stack";
import type { Outcome } from "./formats";

export interface DoctorOptions {
  readonly stack?: string;
  readonly config?: string;
}

export async function doctor({ stack: name, config: file }: DoctorOptions): Promise<Outcome> {
  const config = configFrom(file);
  const stack = currentStack(name);
  const { host, exports, stackConfig } = stack;
  const mistakes = [...config.mistakes, ...readStackApprovals(stackConfig).mistakes];
  const answer = await exports.state();
  const checks: Check[] = [
    ...checkMachine(host),
    { subject: "The settings are valid", problem: mistakes.join(" ") || undefined },
    checkFrom(`The state of ${word(host.stackName)} can be read`, answer, host.stackName),
  ];
  if ("gap" in answer) return outcome(checks, []);

  const state = answer.value;
  const oracle = new LiveOracle(host, exports, stackConfig);
  const sealed = state.resources.find((old) => hasSealed([old.inputs, old.outputs]));
  if (sealed) checks.push(checkFrom("Its secrets can be decrypted", await oracle.reveal(sealed), host.stackName));
  checks.push(...(await checkProviders(state, oracle, host.stackName)));
  const run = rehearsalOf(stack, state, oracle, config);
  checks.push(await checkPlan(run));
  // After a failure it would only say the same again, for each resource.
  if (!checks.some(hasFailed)) checks.push(await checkUpdate(run));
  return outcome(checks, inventory(state, config));
}

const outcome = (checks: readonly Check[], listing: readonly string[]): Outcome => ({
  output: [...checks.map(checkText), ...listing, ""].join("\n"),
  code: checks.some(hasFailed) ? 1 : 0,
});

async function checkProviders(state: State, oracle: LiveOracle, stack: string): Promise<Check[]> {
  const used = state.resources.flatMap((old) =>
    old.custom && packageOf(old.type) !== "pulumi" ? (state.get(old.provider) ?? []) : [],
  );
  const checks = [];
  for (const resource of uniqueBy(used, ({ urn }) => urn).filter((provider) => !runsTerraform(provider))) {
    const provider = await oracle.providerFor(resource);
    const answer = "gap" in provider ? provider : await provider.value.configured();
    checks.push(checkFrom(`Provider ${label(resource)} starts`, answer, stack));
  }
  return checks;
}

function inventory(state: State, { guardSettings }: Config): string[] {
  const managed = state.resources.filter(({ provider, external }) => provider && !external);
  const guarded: Prior[] = managed.filter(guardedBy(guardSettings, ({ parent }) => state.get(parent)));
  const unprotected = guarded.filter(({ protect }) => !protect).length;
  return [
    "",
    `Guarded: ${guarded.length} of ${counted(managed.length, "resource")}, ${unprotected} of them unprotected.`,
    ...guarded.map((old) => `  ${old.protect ? "protected  " : "unprotected"}  ${label(old)}`),
    ...(unprotected > 0 ? ["Only protect stops a plain pulumi destroy, which runs no policy."] : []),
    ...idleSelectors(guardSettings.guard, state),
  ];
}

/** No mistake, since one config serves many stacks. But it is how a misspelt type shows. */
function idleSelectors(guard: readonly SelectorFields[], state: State): string[] {
  const select = selectFrom(state.resources);
  return guard
    .filter((selector) => select(selector).length === 0)
    .map((selector) => `The guard selector ${inert(JSON.stringify(selector))} matches nothing in this stack.`);
}
