import { guardOverState } from "../guard/guard";
import { selectFrom, type SelectorFields, type Tags } from "../guard/selector";
import { isCloudResource } from "../model/resource";
import type { State } from "../model/state";
import { packageOf } from "../model/urn";
import { hasSealed } from "../properties/value";
import { LiveOracle } from "../pulumi/live-oracle";
import { runsTerraform } from "../pulumi/providers/terraform-module";
import { stackTagsOn } from "../pulumi/state/stack-tags";
import { ranked, unguardedTypesOf } from "../review/unguarded-types";
import type { Config } from "../settings/config";
import { readStackApprovals } from "../settings/stack-approvals";
import { uniqueBy } from "../util/collections";
import { typeLines } from "../wording/audit";
import { reasonText } from "../wording/protection";
import { counted, inert, label, word } from "../wording/text";
import { checkFrom, checkText, hasFailed, type Check } from "./checkup/check";
import { checkMachine } from "./checkup/machine";
import { checkPlan, checkUpdate, rehearsalOf } from "./checkup/rehearsal";
import { currentStack } from "./current-stack";
import type { Outcome } from "./formats";
import type { SettingsOptions } from "./options";
import { configFrom } from "./settings";

export interface DoctorOptions extends SettingsOptions {
  readonly stack?: string;
}

const NO_TAGS =
  'pulumi stack tag ls fails, so a selector with "stackTags" guards all that it might, and exempts nothing.';

export async function doctor({ stack: name, settingsFile }: DoctorOptions): Promise<Outcome> {
  const config = configFrom(settingsFile);
  const stack = await currentStack(name);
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
  const stackTags = await stackTagsOn(host, config);
  if (config.selectsByStackTags)
    checks.push({ subject: "Its tags can be read", problem: stackTags ? undefined : NO_TAGS, isOnlyANote: true });
  const run = { ...rehearsalOf(stack, state, oracle, config), stackTags };
  checks.push(await checkPlan(run));
  // After a failure it would only say the same again, for each resource.
  if (!checks.some(hasFailed)) checks.push(await checkUpdate(run));
  return outcome(checks, inventory(state, config, stackTags));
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

function inventory(state: State, { guardSettings }: Config, stackTags: Tags | undefined): string[] {
  const { isGuarded, whyGuarded } = guardOverState(state, guardSettings, stackTags);
  const managed = state.resources.filter((old) => isCloudResource(old) && !old.external);
  const guarded = managed.flatMap((old) => {
    const reason = whyGuarded(old);
    return reason ? [`  ${old.protect ? "protected  " : "unprotected"}  ${label(old)}, by ${reasonText(reason)}`] : [];
  });
  const unprotected = managed.filter((old) => isGuarded(old) && !old.protect).length;
  const withoutUnguard = guardOverState(state, { ...guardSettings, unguard: [] }, stackTags);
  const others = ranked(
    unguardedTypesOf(
      managed.filter((old) => !isGuarded(old)),
      withoutUnguard,
    ),
  );
  const otherLines = typeLines(others, ({ resources }) => counted(resources, "resource"), "audit --format json");
  return [
    "",
    `Guarded: ${guarded.length} of ${counted(managed.length, "resource")}, ${unprotected} of them unprotected.`,
    ...guarded,
    ...(unprotected > 0
      ? ["Only protect stops a plain pulumi destroy, which runs no policy. To set it, run replace-guard protect."]
      : []),
    ...(others.length > 0 ? ["Not guarded, the riskiest first:", ...otherLines.map((line) => `  ${line}`)] : []),
    ...idleSelectors(guardSettings.guard, state, stackTags),
  ];
}

/** No mistake, since one config serves many stacks. But it is how a misspelt type shows. */
function idleSelectors(guard: readonly SelectorFields[], state: State, stackTags: Tags | undefined): string[] {
  const select = selectFrom(state.resources, stackTags);
  return guard
    .filter((selector) => select(selector).length === 0)
    .map((selector) => `The guard selector ${inert(JSON.stringify(selector))} matches nothing in this stack.`);
}
