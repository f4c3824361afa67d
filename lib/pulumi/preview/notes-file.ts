// `pulumi up` starts the pack once for its preview and again for its update, so the notes go through a file.
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { PreviewNotes } from "../../gate/preview-notes";
import { CacheFile } from "../cache";
import type { Host } from "../host/host";

const FOLDER = "previews";
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

type StackConfig = Readonly<Record<string, unknown>>;

/**
 * Only the process that holds the same program can find the file: one CLI, or the host of an inline program. That host
 * may give its update other flags or config than its preview, and the notes then say nothing of it.
 */
function fileOf({ pulumiHome, identity, programId, commandLine }: Host, config: StackConfig) {
  const { organization, project, stack } = identity;
  const run = JSON.stringify([commandLine.flags, Object.entries(config).sort(([a], [b]) => (a < b ? -1 : 1))]);
  const key = [organization, project, stack, run];
  return programId === undefined ? undefined : new CacheFile<PreviewNotes>(pulumiHome, FOLDER, [programId, ...key]);
}

/** Whether an update of the same program can follow this preview. */
export const mayBeFollowed = ({ commandLine }: Host): boolean => commandLine.previews || commandLine.isInline;

export function leaveNotes(host: Host, config: StackConfig, notes: PreviewNotes | undefined): void {
  fileOf(host, config)?.write(notes);
  if (notes) removeAbandoned(join(host.pulumiHome, "replace-guard", FOLDER));
}

/** Notes serve one update. */
export function takeNotes(host: Host, config: StackConfig): PreviewNotes | undefined {
  const file = fileOf(host, config);
  const notes = file?.read();
  file?.write(undefined);
  return notes;
}

/** Notes stay behind when the user declines the update. */
function removeAbandoned(folder: string): void {
  try {
    for (const path of readdirSync(folder).map((name) => join(folder, name)))
      if (Date.now() - statSync(path).mtimeMs > ABANDONED_AFTER_MS) rmSync(path);
  } catch {
    // Another run is doing the same, or the folder is read-only.
  }
}
