// One stack of `preview --all`. Pulumi previews with no pack, and the plan is reviewed in this process. Only where the
// pack would know more does a second preview run with it, as in `replace-guard preview`.
import { withExportedState } from "../../model/engine-plan";
import { isBlocking, type Finding } from "../../model/finding";
import type { ProtectedSteps } from "../../model/generated-protect";
import { OFFLINE, type Oracle } from "../../model/oracle";
import { packageOf } from "../../model/urn";
import { exportOf, readStackTags, type DeployedStack } from "../../pulumi/guarded/deployed-stack";
import { canLiftProtect, IGNORE_PROTECT } from "../../pulumi/guarded/lift-protect";
import { packFlags, withOwnPack, type Pack } from "../../pulumi/guarded/packs";
import { childEnvironment } from "../../pulumi/host/environment";
import { handOver } from "../../pulumi/host/handed-command";
import { hostOf, type Host } from "../../pulumi/host/host";
import { PREVIEWING_VARIABLE } from "../../pulumi/host/stand-down";
import { LiveOracle } from "../../pulumi/live-oracle";
import { defaultProvidersOf } from "../../pulumi/preview/default-providers";
import { errorsOf, FAILED_BY_POLICY, readDigest, whatStopped, type Digest } from "../../pulumi/preview/digest";
import { offerOf, withHandedPlan } from "../../pulumi/preview/handed-plan";
import { jsonPreview } from "../../pulumi/preview/json-preview";
import { flagsPastProtect, previewCommand } from "../../pulumi/preview/preview-command";
import { readSavedPreview, type SavedPreview } from "../../pulumi/preview/read-plan";
import { reviewWithApprovals } from "../../pulumi/preview/review-saved";
import { Exports } from "../../pulumi/state/exports";
import { needsPack } from "../../review/needs-pack";
import type { Config } from "../../settings/config";
import type { InputError } from "../../util/input-error";
import { languageOf } from "../../wording/code";
import { names } from "../../wording/text";
import { keysForPulumi } from "../settings";
import type { Runs } from "./runs";
import { failureOf, outputOf, StackFailure } from "./stack-failure";
import type { Target } from "./stacks";

/** What is the same for every stack. */
export interface Setup {
  readonly runs: Runs;
  readonly cliMinor: number;
  /** For Pulumi, without policy packs. */
  readonly args: readonly string[];
  readonly otherPacks: readonly Pack[];
  readonly env: NodeJS.ProcessEnv;
}

export interface Settings {
  readonly content: unknown;
  readonly config: Config;
}

export interface Verdict {
  readonly findings: readonly Finding[];
  /** Pulumi's preview failed, so there may be more than the findings. */
  readonly failure?: InputError;
}

interface OpenStack extends Setup {
  readonly host: Host;
  readonly cwd: string;
  readonly deployed: DeployedStack;
  readonly settings: Settings;
}

export async function previewStack({ project, identity }: Target, settings: Settings, setup: Setup): Promise<Verdict> {
  const { runs, cliMinor, env } = setup;
  const cwd = project.root;
  const args = ["preview", ...setup.args, ...packFlags(setup.otherPacks)];
  const host = { ...hostOf(identity, { executable: runs.executable, cwd, args, env }), cliMinor: () => cliMinor };
  const ask = async (words: readonly string[]) =>
    outputOf(await runs.pulumi(words, { cwd, env: childEnvironment(env) }), words.slice(0, 2).join(" "));
  const deployed = { identity, name: host.stackName, ...(await exportOf(ask, host.stackName)) };
  const stack = { ...setup, host, cwd, deployed, settings };

  const { digest, failure } = await planFor(stack);
  const plan = { ...readSavedPreview(digest), failed: false };
  const choices = {
    config: settings.config,
    stack: deployed.name,
    stackTags: await readStackTags(ask, deployed, settings.config),
    language: languageOf(host.project?.runtime),
    override: env.REPLACE_GUARD_OVERRIDE,
  };
  const { findings, protectedSteps } = await withSchemas(host, plan, (oracle) =>
    reviewWithApprovals(plan, { ...choices, state: deployed.state, oracle }),
  );
  // The plan does not hold what another pack found, such as a copy of this one that Pulumi Cloud requires.
  const isBlockedByPack = !!failure && errorsOf(digest).every(({ message = "" }) => FAILED_BY_POLICY.test(message));
  // `protect` fails the preview of an older CLI. A block explains that, unless Pulumi did not get to its end.
  if (failure && !isBlockedByPack)
    return isBlocking(findings) && !plan.stoppedBy ? { findings } : { findings, failure };

  const keys = keysForPulumi(settings.content);
  const isForPulumi = keys.includes("environments") || (keys.includes("exceptions") && isBlocking(findings));
  const whole = withExportedState(plan, deployed.state);
  const verdict =
    isBlockedByPack || isForPulumi || needsPack(whole, findings, { ...choices, stackConfig: plan.stackConfig })
      ? await previewWithPack(stack, digest, findings)
      : { findings };
  if (verdict.failure || isBlocking(verdict.findings)) return verdict;
  return { ...verdict, failure: refusalByProtect(protectedSteps, stack) };
}

/** Throws unless the program ran to its end. `failure` then means that `protect` or another pack failed the preview. */
async function planFor({ host, deployed, runs }: OpenStack): Promise<{ digest: Digest; failure?: StackFailure }> {
  const command = await previewCommand(host, deployed.state);
  if (typeof command === "string") throw new StackFailure("With these flags, Pulumi gives no plan to judge.");
  const { args, cwd } = command;
  // For most stacks this is the only preview, so a pack that Pulumi Cloud requires must not sit it out.
  const env = { ...command.env, [PREVIEWING_VARIABLE]: undefined };
  const ended = await jsonPreview((more) => runs.pulumi(args, { cwd, env: { ...env, ...more } }), deployed.state);
  if (typeof ended === "string" || !ended.output.includes("{")) throw failureOf(ended, "preview");

  const digest = readDigest(ended.readDocument(), { mayHaveFailed: true });
  const errors = errorsOf(digest).map(({ message = "" }) => message);
  const failure = ended.code === 0 ? undefined : failureOf(ended, "preview", errors);
  if (whatStopped(digest) === "error") throw failure ?? failureOf(ended, "preview", errors);
  return { digest, failure };
}

/** Schemas tell a dead `ignoreChanges` entry. They are cached on disk, so few stacks start a provider. */
async function withSchemas<T>(host: Host, plan: SavedPreview, review: (oracle: Oracle) => Promise<T>): Promise<T> {
  const live = new LiveOracle(host, new Exports(host), plan.stackConfig);
  const defaults = defaultProvidersOf(plan);
  // After an upgrade, the default provider is in neither the plan nor the state.
  const defaultFor = (type: string) => defaults.find((one) => one.type === `pulumi:providers:${packageOf(type)}`);
  try {
    return await review({ ...OFFLINE, schema: (type, provider) => live.schema(type, provider ?? defaultFor(type)) });
  } finally {
    live.stopProviders();
  }
}

/** The pack is handed the plan, so the program runs only once more. If that run fails, the findings `soFar` stand. */
function previewWithPack(stack: OpenStack, digest: Digest, soFar: readonly Finding[]): Promise<Verdict> {
  const { runs, host, cwd, deployed, cliMinor, settings } = stack;
  return withOwnPack({ settings: settings.content, cliMinor }, async ({ pack, env: packEnv, findingsSoFar }) => {
    const args = [
      ...["preview", ...stack.args, `--stack=${deployed.name}`, "--non-interactive"],
      ...flagsPastProtect(deployed.state, host.cliMinor),
      ...packFlags([...stack.otherPacks, pack]),
    ];
    const env = { ...stack.env, ...packEnv, ...handOver({ executable: runs.executable, cwd, args }) };
    const ended = await withHandedPlan(offerOf(digest, deployed), (offer) =>
      runs.pulumi(args, { cwd, env: { ...env, ...offer } }),
    );
    const findings = findingsSoFar();
    if (typeof ended !== "string" && (ended.code === 0 || isBlocking(findings))) return { findings };
    return {
      findings: soFar,
      failure: failureOf(ended, "preview", typeof ended === "string" ? [] : complaintsIn(ended.output)),
    };
  });
}

/** The sections of Pulumi's display that say why it failed. The others show values. */
const complaintsIn = (display: string) => display.match(/^(Policies|Diagnostics):\r?\n(( .*)?\r?\n)*/gm) ?? [];

/** The previews ran past `protect`. `replace-guard preview` does so only where `up` would lift it. */
function refusalByProtect({ toLift, refused, uncertain }: ProtectedSteps, { args, deployed, cliMinor }: OpenStack) {
  const standing = canLiftProtect(deployed, cliMinor) ? refused : [...refused, ...toLift, ...uncertain];
  if (standing.length === 0 || args.includes(IGNORE_PROTECT)) return undefined;
  return new StackFailure(`Pulumi refuses this plan, because of the protect option of ${names(standing)}.`);
}
