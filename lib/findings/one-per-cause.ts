import type { Waiver } from "../guard/waivers";
import { mildest, type Level } from "../model/level";
import { cached } from "../util/memo";
import type { Fix } from "../wording/message";
import type { Draft } from "./policy";

/** A draft with its level and waiver. */
export interface Rated {
  readonly policy: string;
  readonly draft: Draft;
  readonly level: Exclude<Level, "disabled">;
  readonly waiver?: Waiver;
}

/**
 * Where a later policy reports a cause that an earlier one has, only its fixes are kept, in the earlier finding. So a
 * misspelt `ignoreChanges` entry is explained inside the finding about the replace that it failed to prevent.
 */
export function onePerCause(byPolicy: readonly (readonly Rated[])[]): (Rated & { readonly fixes: Fix[] })[] {
  const kept: (Rated & { fixes: Fix[] })[] = [];
  const earlier = new Map<string, typeof kept>();
  for (const reports of byPolicy) {
    const own: typeof kept = [];
    for (const report of reports) {
      const { about = [], change, message } = report.draft;
      const fixes = [...(message.fixes ?? [])];
      const related = change ? [] : about.flatMap((key) => earlier.get(key) ?? []);
      const candidates = related.filter((other) => canSpeakFor(other, report));
      const absorber = candidates.find(({ waiver }) => !waiver) ?? candidates[0];
      const hasWayToKeep = absorber?.draft.message.fixes?.some(({ aim }) => aim === "keep");
      if (absorber) absorber.fixes.push(...fixes.filter(({ aim }) => !(hasWayToKeep && aim === "keep")));
      else own.push({ ...report, fixes });
    }
    for (const report of own) {
      kept.push(report);
      for (const key of report.draft.about ?? []) cached(earlier, key, () => []).push(report);
    }
  }
  return kept;
}

/** Only a finding that is at least as strict may stand for another, and a waived one does not block. */
function canSpeakFor({ level, waiver }: Rated, other: Rated): boolean {
  return mildest(waiver ? "advisory" : level, other.level) === other.level;
}
