// A resource's own word that it must not be deleted. docs/catalogue.md lists the flags, and whose SDK has each.
import type { Path } from "../properties/path";
import { isList, type Bag } from "../properties/value";
import { cached } from "../util/memo";
import { catalogueEntry } from "./catalogue";
import { named, settingsAt, type Setting } from "./provider-settings";

interface Flag {
  /** Its name, after the names of the blocks that it lies in. */
  readonly names: readonly RegExp[];
  /** The values that switch it on, as text. */
  readonly on: RegExp;
  /** The types on which the name has this meaning, where that is not all. */
  readonly types?: RegExp;
}

const ON = named("true|1|on|yes|enabled|active|protected|delete_protection_enabled|prevent-all-deletion");

/** `deletionProtection`, `isDeleteProtected`, `enableDropProtection`, `terminationProtectionEnabled` and the like. */
const PROTECTION = named(
  "(is|enable|terraform|group|(db)?instance)?(delete|deletion|termination|drop|release)protect(ion|ed)(enabled|state|config)?",
);

const FLAGS: readonly Flag[] = [
  { names: [PROTECTION], on: ON },
  { names: [PROTECTION, named("enabled|mode")], on: ON },
  { names: [named("settings|deletionPolicy|deletionPolicies|replicas?|spec"), PROTECTION], on: ON },
  { names: [named("spec"), named("forProvider"), PROTECTION], on: ON },
  { names: [named("disableApiTermination|deletionLock|isPreventDeletionEnabled")], on: ON },
  { names: [named("deletionPolicy")], on: named("prevent") },
  { names: [named("deletionAllowed")], on: named("false"), types: /^vault:|:tf:vault_/ },
  // Elsewhere these words mean something else: a protected GitLab variable is one that only some branches can read.
  { names: [named("protected")], on: ON, types: /(^|:tf:)(scaleway|openstack)[:_]|^neon:index\/branch:/ },
  { names: [named("protection")], on: ON, types: /(^|:tf:)proxmox/ },
];

/** A template's flag is for the machines made from it, and a patch's for an object that outlives it. */
const FLAG_IS_FOR_ANOTHER = /launch_?template|scaling_?configuration|^kubernetes:.*Patch$/i;

/** The catalogue's types whose flag is on unless the program switches it off. */
export const ON_BY_DEFAULT: ReadonlySet<string> = new Set([
  "aws:cloudtrail/eventDataStore:EventDataStore",
  "aws:neptunegraph/graph:Graph",
  "aws:qldb/ledger:Ledger",
  "aws-native:cloudtrail:EventDataStore",
  "aws-native:neptunegraph:Graph",
  "gcp:activedirectory/domain:Domain",
  "gcp:alloydb/cluster:Cluster",
  "gcp:bigquery/table:Table",
  "gcp:bigtable/instance:Instance",
  "gcp:certificateauthority/authority:Authority",
  "gcp:cloudrunv2/job:Job",
  "gcp:cloudrunv2/service:Service",
  "gcp:cloudrunv2/workerPool:WorkerPool",
  "gcp:container/cluster:Cluster",
  "gcp:memcache/instance:Instance",
  "gcp:memorystore/instance:Instance",
  "gcp:oracledatabase/autonomousDatabase:AutonomousDatabase",
  "gcp:oracledatabase/cloudVmCluster:CloudVmCluster",
  "gcp:oracledatabase/dbSystem:DbSystem",
  "gcp:oracledatabase/exadbVmCluster:ExadbVmCluster",
  "gcp:organizations/folder:Folder",
  "gcp:organizations/project:Project",
  "gcp:redis/cluster:Cluster",
  "gcp:redis/instance:Instance",
  "gcp:securesourcemanager/instance:Instance",
  "gcp:securesourcemanager/repository:Repository",
  "gcp:spanner/database:Database",
  "gcp:sql/databaseInstance:DatabaseInstance",
  "gcp:workflows/workflow:Workflow",
]);

const flagKeys = new Map<string, boolean>();

/** Every resource of a stack is searched, and few have a property at which a flag can begin. */
const mayHoldFlag = (key: string) =>
  cached(flagKeys, key, () => FLAGS.some(({ names: [first] }) => first?.test(key.replaceAll("_", ""))));

/** The paths of all the flags that are on in one set of properties. */
export function flagsOnIn(type: string, properties: Bag): Path[] {
  if (!Object.keys(properties).some(mayHoldFlag) || FLAG_IS_FOR_ANOTHER.test(type)) return [];
  const isOn = ({ value }: Setting, on: RegExp) => typeof value !== "object" && on.test(String(value));
  return FLAGS.filter(({ types }) => types?.test(type) ?? true).flatMap(({ names, on }) =>
    settingsAt(properties, names)
      .filter((setting) => isOn(setting, on))
      .map(({ path }) => path),
  );
}

/**
 * The path of a deletion-protection flag that is on in a resource's inputs or outputs. On a `routine` type, such as a
 * Cloud Run service, a flag that is on by default says nothing of the resource: it counts only if the program sets it.
 */
export function deletionProtectionOf(resource: { type: string; inputs: Bag; outputs?: Bag }): Path | undefined {
  const { type, inputs, outputs = {} } = resource;
  const entry = catalogueEntry(type);
  if (entry?.class !== "routine" || !ON_BY_DEFAULT.has(entry.token))
    return flagsOnIn(type, inputs)[0] ?? flagsOnIn(type, outputs)[0];

  // A bridged provider adds its defaults to the inputs, and names them in `__defaults`.
  const defaults = isList(inputs.__defaults) ? inputs.__defaults : [];
  return flagsOnIn(type, inputs).find(([name]) => !defaults.some((key) => key === name));
}
