// `replace-guard/automation`: the Automation API's operations, each judged by the engine's own plan.
import type {
  DestroyOptions,
  DestroyResult,
  PreviewOptions,
  PreviewResult,
  Stack,
  UpOptions,
  UpResult,
} from "@pulumi/pulumi/automation";
import { isBlocking, type Finding } from "../model/finding";
import { isWhollyProtected, judgeUntilCurrent, type DeployedStack } from "../pulumi/guarded/deployed-stack";
import { withoutRepeats } from "../pulumi/guarded/findings-log";
import { canLiftProtect, IGNORE_PROTECT, onceLifted, withProtectLifted } from "../pulumi/guarded/lift-protect";
import {
  activeOverride,
  hiddenPreviewVariables,
  packOptions,
  withOwnPack,
  WITHOUT_PACK_VARIABLES,
} from "../pulumi/guarded/packs";
import { minorOf } from "../pulumi/host/cli-version";
import { offerOf, withHandedPlan } from "../pulumi/preview/handed-plan";
import { flagsPastProtect } from "../pulumi/preview/preview-command";
import { InputError } from "../util/input-error";
import { overrideRecord, withRecord } from "../wording/override";
import { BlockedError } from "./blocked-error";
import { judgePreview, openGuard, type Guard, type GuardOptions, type Judged } from "./guard";
import { askingThrough, environmentOf, withVariables } from "./workspace";

export { BlockedError };
export type { Finding, GuardOptions };

/** The Automation API's own result, and the findings that did not block. */
export type Guarded<Result> = Result & { readonly findings: readonly Finding[] };

/** The caller's listeners follow the operation that was asked for, and not the preview before it. */
const UNHEARD = { onOutput: undefined, onError: undefined, onEvent: undefined };

/** The generated protection must not fail a plan that it would be lifted for. */
const protectFlags = ({ workspace }: Stack, deployed: DeployedStack) =>
  canLiftProtect(deployed, minorOf(workspace.pulumiVersion)) ? [IGNORE_PROTECT] : [];

function preview(
  guard: Guard,
  options: PreviewOptions,
  { env, flags }: { env?: NodeJS.ProcessEnv; flags?: readonly string[] } = {},
): Promise<Judged<PreviewResult>> {
  return judgePreview(guard, (collect) =>
    withVariables(guard.stack, { ...WITHOUT_PACK_VARIABLES, ...env }, flags).preview({
      ...options,
      ...packOptions(guard.otherPacks),
      onEvent(event) {
        collect(event);
        options.onEvent?.(event);
      },
    }),
  );
}

/** The plan for the pack. A plan that is blocked rejects, so that no update starts. */
async function planAhead(guard: Guard, options: UpOptions, cliMinor: number) {
  const { stack, config, deployed } = guard;
  if (activeOverride(config, environmentOf(stack))) return { offer: undefined, findings: [], toLift: [] };
  const { document, findings, toLift } = await preview(
    guard,
    // To a preview, `plan` is the file to write.
    { ...options, ...UNHEARD, plan: undefined },
    {
      env: hiddenPreviewVariables(deployed.identity),
      flags: flagsPastProtect(deployed.state, () => cliMinor),
    },
  );
  return { offer: offerOf(document, onceLifted(deployed, toLift)), findings, toLift };
}

/** The option that records the emergency override in the stack's history, if it is in force. */
function recordOverride({ stack, config }: Guard, { message }: { message?: string }, findings?: readonly Finding[]) {
  const reason = activeOverride(config, environmentOf(stack));
  return reason === undefined ? {} : { message: withRecord(message, overrideRecord(reason, findings)) };
}

/** `stack.preview`, which rejects with a `BlockedError` if the plan loses a guarded resource. */
export async function guardedPreview(
  stack: Stack,
  options: PreviewOptions & GuardOptions = {},
): Promise<Guarded<PreviewResult>> {
  const guard = await openGuard(stack, options);
  const { result, findings } = await preview(guard, options, { flags: protectFlags(stack, guard.deployed) });
  return { ...result, findings };
}

/** `stack.up`, after a preview that passes. The pack then checks at its step what the preview could not know. */
export async function guardedUp(stack: Stack, options: UpOptions & GuardOptions = {}): Promise<Guarded<UpResult>> {
  const guard = await openGuard(stack, options);
  const cliMinor = minorOf(stack.workspace.pulumiVersion);
  const previewed = await planAhead(guard, options, cliMinor);
  options.signal?.throwIfAborted();
  const lift = { stack: guard.deployed.name, resources: previewed.toLift };
  const tell = (text: string) => process.stderr.write(`replace-guard: ${text}\n`);

  return withOwnPack({ settings: guard.settings, cliMinor }, async ({ pack, env, findingsSoFar }) => {
    try {
      const result = await withHandedPlan(previewed.offer, (plan) =>
        withProtectLifted(lift, askingThrough(stack), tell, () =>
          withVariables(stack, { ...env, ...plan }).up({
            ...options,
            ...recordOverride(guard, options),
            ...packOptions([...guard.otherPacks, pack]),
          }),
        ),
      );
      return { ...result, findings: withoutRepeats([...findingsSoFar(), ...previewed.findings]) };
    } catch (error) {
      const findings = findingsSoFar();
      // Our own error says what is left unprotected, which no block may hide.
      throw isBlocking(findings) && !(error instanceof InputError)
        ? new BlockedError(findings, { cause: error })
        : error;
    }
  });
}

/** `stack.destroy`, after a preview of it that passes. No policy pack runs in a destroy. */
export async function guardedDestroy(
  stack: Stack,
  options: DestroyOptions & GuardOptions = {},
): Promise<Guarded<DestroyResult>> {
  const guard = await openGuard(stack, options);
  if (!(stack as Partial<Stack>).previewDestroy)
    throw new InputError("This version of @pulumi/pulumi cannot preview a destroy. Upgrade it.");
  const { findings, toLift } = await judgeUntilCurrent(askingThrough(stack), guard.deployed, (deployed) => {
    // The CLI refuses --ignore-protect beside --exclude-protected.
    const previewing = withVariables(stack, {}, options.excludeProtected ? [] : protectFlags(stack, deployed));
    return judgePreview(
      { ...guard, deployed },
      (onEvent) => previewing.previewDestroy({ ...options, ...UNHEARD, onEvent }),
      { isDestroy: true, mayHaveNoPlan: options.excludeProtected === true && isWhollyProtected(deployed) },
    );
  });
  options.signal?.throwIfAborted();
  const destroying = withVariables(stack, {}, toLift.length > 0 ? [IGNORE_PROTECT] : []);
  return { ...(await destroying.destroy({ ...options, ...recordOverride(guard, options, findings) })), findings };
}
