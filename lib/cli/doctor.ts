import { uniqueBy } from "../util/collections";
import { readStackApprovals } from "../settings/stack-approvals";
import { guardedBy } from "../guard/guard";
import { matches, type SelectorFields } from "../guard/selector";
import { InputError } from "../util/input-error";
import type { Gap } from "../model/oracle";
import type { Prior } from "../model/resource";
import type { State } from "../model/state";
import { packageOf } from "../model/urn";
import { hasSealed, isObject } from "../properties/value";
import { findProject } from "../pulumi/host/project";
import { hostOf, type StackIdentity } from "../pulumi/host/host";
import { parseJson } from "../pulumi/json-file";
import { LiveOracle } from "../pulumi/live-oracle";
import { Exports } from "../pulumi/state/exports";
import { gapWording } from "../wording/gaps";
import { counted, inert, label, word } from "../wording/text";
import { configFrom } from "./config-file";
import type { Outcome } from "./formats";
import { pulumiExecutable, runPulumi } from "./pulumi";

export interface DoctorOptions {
  readonly stack?: string;
  readonly config?: string;
}

interface Check {
  readonly subject: string;
  readonly problem?: string;
}

function identityOf(stackFlag: readonly string[]): StackIdentity {
  const project = findProject(process.cwd())?.name;
  if (project === undefined)
    throw new InputError("There is no readable Pulumi.yaml here or above. Run this in a project.");
  const { ok, output } = runPulumi([
    "stack",
    "--show-name",
    "--fully-qualify-stack-names",
    "--non-interactive",
    ...stackFlag,
  ]);
  if (!ok) throw new InputError("Pulumi cannot find the stack. Log in, and name it with --stack.");
  const parts = output.toString().trim().split("/");
  return { project, stack: parts.at(-1) ?? "", organization: parts.length > 1 ? (parts[0] ?? "") : "" };
}

/** Secrets come as a stand-in, which passes for a reason. */
function stackConfigOf(stackFlag: readonly string[]): Record<string, unknown> {
  const { ok, output } = runPulumi(["config", "--json", "--non-interactive", ...stackFlag]);
  const config = ok ? parseJson(output, "The output of pulumi config", {}) : {};
  const entries = Object.entries(isObject(config) ? config : {});
  return Object.fromEntries(
    entries.map(([key, entry]) => [key, (isObject(entry) ? entry.value : undefined) ?? "[secret]"]),
  );
}

async function checkProviders(state: State, oracle: LiveOracle): Promise<{ subject: string; gap?: Gap }[]> {
  const used = state.resources.flatMap((old) =>
    old.custom && packageOf(old.type) !== "pulumi" ? (state.get(old.provider) ?? []) : [],
  );
  const results = [];
  for (const resource of uniqueBy(used, ({ urn }) => urn)) {
    const provider = await oracle.providerFor(resource);
    const answer = "gap" in provider ? provider : await provider.value.configured();
    results.push({ subject: `Provider ${label(resource)} starts`, gap: "gap" in answer ? answer.gap : undefined });
  }
  return results;
}

function inventory(guarded: readonly Prior[], total: number): string[] {
  const unprotected = guarded.filter(({ protect }) => !protect).length;
  return [
    "",
    `Guarded: ${guarded.length} of ${counted(total, "resource")}, ${unprotected} of them unprotected.`,
    ...guarded.map((old) => `  ${old.protect ? "protected  " : "unprotected"}  ${label(old)}`),
    ...(unprotected > 0 ? ["Only protect stops pulumi destroy, or a delete in an update that had no preview."] : []),
  ];
}

/** No mistake, since one config serves many stacks. But it is how a misspelt type shows. */
function idleSelectors(guard: readonly SelectorFields[], state: State): string[] {
  return guard
    .filter((selector) => !state.resources.some((old) => matches(selector, old)))
    .map((selector) => `The guard selector ${inert(JSON.stringify(selector))} matches nothing in this stack.`);
}

export async function doctor({ stack, config: file }: DoctorOptions): Promise<Outcome> {
  const config = configFrom(file);
  const stackFlag = stack === undefined ? [] : [`--stack=${stack}`];
  const host = hostOf(identityOf(stackFlag), {
    executable: pulumiExecutable(),
    cwd: process.cwd(),
    args: [],
  });
  const stackConfig = stackConfigOf(stackFlag);
  const exports = new Exports(host);
  const oracle = new LiveOracle(host, exports, stackConfig);
  const checkOf = ({ subject, gap }: { subject: string; gap?: Gap }): Check => {
    const [cause, remedy] = gap ? gapWording(gap, host.stackName) : [];
    // The pack's remedy for a provider that fails is to run this command.
    const fix = remedy?.includes("doctor") ? "run pulumi preview without the pack, which shows its error" : remedy;
    return { subject, problem: cause && `${cause}. To fix it: ${fix ?? ""}.` };
  };

  const mistakes = [...config.mistakes, ...readStackApprovals(stackConfig).mistakes];
  const checks: Check[] = [{ subject: "The settings are valid", problem: mistakes.join(" ") || undefined }];
  const answer = await exports.state();
  checks.push(checkOf({ subject: `The state of ${word(host.stackName)} can be read`, ...answer }));

  let listing: string[] = [];
  if ("value" in answer) {
    const state = answer.value;
    const sealed = state.resources.find((old) => hasSealed([old.inputs, old.outputs]));
    if (sealed) checks.push(checkOf({ subject: "Its secrets can be decrypted", ...(await oracle.reveal(sealed)) }));
    checks.push(...(await checkProviders(state, oracle)).map(checkOf));
    const rules = config.guardSettings;
    const managed = state.resources.filter(({ provider, external }) => provider && !external);
    const guarded = managed.filter(guardedBy(rules, ({ parent }) => state.get(parent)));
    listing = [...inventory(guarded, managed.length), ...idleSelectors(rules.guard, state)];
  }

  const lines = checks.map(({ subject, problem }) =>
    problem ? `FAILED  ${subject}: ${problem}` : `ok      ${subject}`,
  );
  return { output: [...lines, ...listing, ""].join("\n"), code: checks.some(({ problem }) => problem) ? 1 : 0 };
}
