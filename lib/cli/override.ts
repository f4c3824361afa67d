// Under the emergency override nothing blocks, but the stack's history must say why, and what went through.
import type { Finding } from "../model/finding";
import { activeOverride } from "../pulumi/guarded/packs";
import { deadlineMs } from "../pulumi/host/deadline";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import { previewDeadlineMs } from "../pulumi/preview/run-preview";
import type { Config } from "../settings/config";
import { InputError } from "../util/input-error";
import { overrideRecord, withRecord } from "../wording/override";
import { note } from "./formats";
import { hiddenPreview } from "./hidden-preview";
import { isConfirmedAlready, isOn, valueOf, type Invocation } from "./invocation";
import { openStackIfAny } from "./open-stack";
import { reviewPreview } from "./plan";
import { isPreviewable, needsOwnPreview, type PlannedUpdate } from "./plan-ahead";

/** The flags that record the override in the message of the update or destroy. None if it is not in force. */
export function recordOverride(invocation: Invocation, config: Config, findings?: readonly Finding[]): string[] {
  const reason = activeOverride(config, process.env);
  if (reason === undefined) return [];
  const record = overrideRecord(reason, findings);
  note(record);
  return [`--message=${withRecord(valueOf(invocation, "message"), record)}`];
}

/** It previews only to make the record, and lifts no protection. */
export async function planInEmergency(invocation: Invocation, config: Config): Promise<PlannedUpdate> {
  const previewed = await previewBriefly(invocation, config);
  const savesPreview = previewed?.ok && isConfirmedAlready(invocation) && !needsOwnPreview(invocation);
  return {
    flags: [...recordOverride(invocation, config, previewed?.findings), ...(savesPreview ? ["--skip-preview"] : [])],
  };
}

/** Undefined if there is no whole plan. A preview that fails or hangs may be the very reason for the override. */
async function previewBriefly(invocation: Invocation, config: Config) {
  const deployed = await openStackIfAny(invocation);
  if (!deployed || !isPreviewable(invocation)) return undefined;
  const timeoutMs = isOn(invocation, "skip-preview") ? deadlineMs() : previewDeadlineMs();
  try {
    const { ok, readDocument } = await hiddenPreview("update", invocation, deployed, { timeoutMs });
    const plan = { ...readSavedPreview(readDocument()), failed: false };
    if (plan.stoppedBy) return undefined;
    const choices = { config, override: activeOverride(config, process.env) };
    return { ok, findings: (await reviewPreview(plan, invocation, deployed, choices)).findings };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
