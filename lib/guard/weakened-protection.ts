// What a change of inputs takes away from a resource's own defences against loss.
import { formatPath, valueAt, type Path } from "../properties/path";
import { isOpaque, isUnknown, unwrap, type Bag, type Value } from "../properties/value";
import { catalogueEntry } from "./catalogue";
import { flagsOnIn, ON_BY_DEFAULT } from "./deletion-protection";
import { named, settingsAt } from "./provider-settings";

export interface Weakening {
  /** The first three are lost. `force-destroy` is gained: a delete now takes contents that would have stopped or survived it. */
  readonly kind: "deletion-protection" | "final-snapshot" | "backups" | "force-destroy";
  readonly path: Path;
}

/** Matched against a value as text. A setting that is absent is the empty text. */
const ON = named("true|enabled|point_in_time_recovery_enabled|require_final_backup|[1-9]\\d*");
const OFF = named("false|0|disabled|suspended|point_in_time_recovery_disabled|skip_final_backup");
const ABSENT = named("");
const either = (a: RegExp, b: RegExp) => new RegExp(`${a.source}|${b.source}`, "i");

// A removed setting often keeps its value in the cloud, or has a safe default. So absence counts only where it is known to mean "off".
const SWITCHED_OFF = { from: ON, to: OFF };
const SWITCHED_ON = { from: OFF, to: ON };
const GAINED = { from: either(OFF, ABSENT), to: ON };

interface Rule {
  readonly kind: Weakening["kind"];
  /** Patterns for the setting's name and, before it, those of the blocks that it lies in. */
  readonly names: readonly string[];
  readonly from: RegExp;
  readonly to: RegExp;
  readonly types?: RegExp;
}

const BACKUP_SWITCH =
  "backups?(Enabled)?|backupRetention(Enabled|Period|Days|PeriodInDays)?|(automated)?SnapshotRetention(Limit|Period)|automaticBackupRetentionDays|pitEnabled|pointInTimeRecoveryEnablement|retainBackupsEnabled|historyRetentionSeconds|versioning";
const BACKUP_BLOCK =
  "pointInTimeRecovery(Specification)?|backupPolicy|backupPolicies|automatedBackupPolicy|continuousBackupConfig|versioning(Configuration)?";
const FORCE =
  "force(Destroy|Delete|DeleteWithoutBackup|DeleteWithoutRecovery)|emptyOnDelete|deleteContentsOnDestroy|deleteAllVersions|deleteAdditionalResources|dropCascade|hardDelete|purgeOnDelete|permanentlyDeleteOnDestroy";

const RULES: readonly Rule[] = [
  { kind: "final-snapshot", names: ["skipFinalSnapshot"], ...GAINED },
  { kind: "final-snapshot", names: ["skipFinalBackup"], ...SWITCHED_ON },
  { kind: "final-snapshot", names: ["finalSnapshot"], from: ON, to: either(OFF, ABSENT) },
  { kind: "final-snapshot", names: ["settings", "finalBackupConfig", "enabled"], ...SWITCHED_OFF },
  { kind: "final-snapshot", names: ["deletionPolicy|deletionPolicies", "finalBackup"], ...SWITCHED_OFF },
  // These services take a final snapshot only if it has a name.
  {
    kind: "final-snapshot",
    names: ["finalSnapshot(Identifier|Name)"],
    from: /./,
    to: ABSENT,
    types: /elasticache|memorydb|redshiftserverless/i,
  },
  { kind: "backups", names: [BACKUP_SWITCH], ...SWITCHED_OFF },
  { kind: "backups", names: [BACKUP_BLOCK, "(is|pointInTimeRecovery)?Enabled|status"], ...SWITCHED_OFF },
  { kind: "backups", names: ["settings", "backupConfiguration", "(pointInTimeRecovery)?Enabled"], ...SWITCHED_OFF },
  { kind: "backups", names: ["settings", "retainBackupsOnDelete"], ...SWITCHED_OFF },
  { kind: "backups", names: ["deleteAutomatedBackups"], ...SWITCHED_ON },
  { kind: "backups", names: ["disableBackup"], ...GAINED },
  { kind: "force-destroy", names: [FORCE], ...GAINED },
  { kind: "force-destroy", names: ["deletionPolicy"], from: named("default|delete|abandon|"), to: named("force") },
  { kind: "force-destroy", names: ["recoveryWindowInDays"], from: either(ON, ABSENT), to: named("0") },
  { kind: "force-destroy", names: ["(skip|archiveOn)Destroy"], from: ON, to: either(OFF, ABSENT) },
];

/** Undefined where nothing can be said: the value, or a block around it, is unknown or still encrypted. */
function textAt(inputs: Bag, path: Path): string | undefined {
  const levels = path.map((_, depth) => unwrap(valueAt(inputs, path.slice(0, depth + 1))));
  if (levels.some((level) => isUnknown(level) || isOpaque(level))) return undefined;
  const value: Value = levels.at(-1) ?? "";
  return typeof value === "object" ? undefined : String(value);
}

function lostFlags(type: string, old: Bag, next: Bag): Path[] {
  const stillOn = flagsOnIn(type, next).map(formatPath);
  // The flag that is on by default is never inside a block.
  const returnsToOn = (path: Path) => path.length === 1 && ON_BY_DEFAULT.has(catalogueEntry(type)?.token ?? type);
  return flagsOnIn(type, old).filter((path) => {
    const text = textAt(next, path);
    // A list that lost a member has lost a replica, say, and not its flag.
    const isMemberGone = typeof path.at(-2) === "number" && valueAt(next, path.slice(0, -1)) === undefined;
    if (text === undefined || isMemberGone || stillOn.includes(formatPath(path))) return false;
    return text !== "" || !returnsToOn(path);
  });
}

function pathsWeakenedUnder({ names, from, to }: Rule, old: Bag, next: Bag): Path[] {
  const paths = [old, next].flatMap((inputs) => settingsAt(inputs, names.map(named))).map(({ path }) => path);
  return [...new Map(paths.map((path) => [formatPath(path), path])).values()].filter((path) => {
    const [before, after] = [textAt(old, path), textAt(next, path)];
    return before !== undefined && after !== undefined && from.test(before) && to.test(after);
  });
}

/** The protections that are known to be weaker with the inputs `next` than with `old`. */
export function weakenedProtections(type: string, old: Bag, next: Bag): Weakening[] {
  return [
    ...lostFlags(type, old, next).map((path) => ({ kind: "deletion-protection" as const, path })),
    ...RULES.filter(({ types }) => types?.test(type) ?? true).flatMap((rule) =>
      pathsWeakenedUnder(rule, old, next).map((path) => ({ kind: rule.kind, path })),
    ),
  ];
}
