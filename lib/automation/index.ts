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
import { isWhollyProtected } from "../pulumi/guarded/deployed-stack";
import { withoutRepeats } from "../pulumi/guarded/findings-log";
import { packOptions, withOwnPack, WITHOUT_PACK_VARIABLES } from "../pulumi/guarded/packs";
import { standDownVariable } from "../pulumi/host/stand-down";
import { offerOf, withHandedPlan } from "../pulumi/preview/handed-plan";
import { InputError } from "../util/input-error";
import { BlockedError } from "./blocked-error";
import { judgePreview, openGuard, type Guard, type GuardOptions, type Judged } from "./guard";
import { withVariables } from "./workspace";

export { BlockedError };
export type { Finding, GuardOptions };

/** The Automation API's own result, and the findings that did not block. */
export type Guarded<Result> = Result & { readonly findings: readonly Finding[] };

/** The caller's listeners follow the operation that was asked for, and not the preview before it. */
const UNHEARD = { onOutput: undefined, onError: undefined, onEvent: undefined };

function preview(guard: Guard, options: PreviewOptions): Promise<Judged<PreviewResult>> {
  // A copy of the pack that Pulumi Cloud requires cannot ask the engine about an inline program, and would guess.
  const standDown = guard.isInline ? standDownVariable(guard.deployed.identity) : {};
  return judgePreview(guard, (collect) =>
    withVariables(guard.stack, { ...WITHOUT_PACK_VARIABLES, ...standDown }).preview({
      ...options,
      ...packOptions(guard.otherPacks),
      onEvent(event) {
        collect(event);
        options.onEvent?.(event);
      },
    }),
  );
}

/** `stack.preview`, which rejects with a `BlockedError` if the plan loses a guarded resource. */
export async function guardedPreview(
  stack: Stack,
  options: PreviewOptions & GuardOptions = {},
): Promise<Guarded<PreviewResult>> {
  const { result, findings } = await preview(await openGuard(stack, options), options);
  return { ...result, findings };
}

/** `stack.up`, after a preview that passes. The pack then checks at its step what the preview could not know. */
export async function guardedUp(stack: Stack, options: UpOptions & GuardOptions = {}): Promise<Guarded<UpResult>> {
  const guard = await openGuard(stack, options);
  // To a preview, `plan` is the file to write.
  const previewed = await preview(guard, { ...options, ...UNHEARD, plan: undefined });
  options.signal?.throwIfAborted();

  const setUp = { settings: guard.settings, cliVersion: stack.workspace.pulumiVersion };
  return withOwnPack(setUp, async ({ pack, env, findingsSoFar }) => {
    try {
      const result = await withHandedPlan(offerOf(previewed.document, guard.deployed), (plan) =>
        withVariables(stack, { ...env, ...plan }).up({ ...options, ...packOptions([...guard.otherPacks, pack]) }),
      );
      return { ...result, findings: withoutRepeats([...findingsSoFar(), ...previewed.findings]) };
    } catch (error) {
      const findings = findingsSoFar();
      throw isBlocking(findings) ? new BlockedError(findings, { cause: error }) : error;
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
  const { findings } = await judgePreview(
    guard,
    (onEvent) => stack.previewDestroy({ ...options, ...UNHEARD, onEvent }),
    {
      isDestroy: true,
      mayHaveNoPlan: options.excludeProtected === true && isWhollyProtected(guard.deployed),
    },
  );
  options.signal?.throwIfAborted();
  return { ...(await stack.destroy(options)), findings };
}
