// Seeded refactors of a stack of services, with the true answer for each resource.
import type { ResourceSpec } from "../../lib/testing";
import { UNKNOWN } from "../../lib/properties/value";

const SERVICES = "orders billing users search mail audit catalog ledger media geo chat fraud stock promo".split(" ");

interface Role {
  /** Its word in names, before and after a change of style. */
  words: [string, string];
  type: string;
  /** The input that takes a generated name, or the service's own. */
  nameKey?: string;
  /** Inputs by the role that they come from. */
  uses?: Record<string, string>;
  inputs?: object;
}

const ROLES: Record<string, Role> = {
  key: { words: ["key", "kms"], type: "aws:kms/key:Key", inputs: { enableKeyRotation: true } },
  bucket: { words: ["bucket", "assets"], type: "aws:s3/bucket:Bucket", nameKey: "bucket" },
  logs: { words: ["logs", "logs"], type: "aws:s3/bucket:Bucket", nameKey: "bucket" },
  policy: {
    words: ["policy", "access"],
    type: "aws:s3/bucketPolicy:BucketPolicy",
    uses: { bucket: "bucket" },
    inputs: { policy: "{}" },
  },
  dlq: { words: ["dlq", "dead-letters"], type: "aws:sqs/queue:Queue", nameKey: "name" },
  queue: { words: ["queue", "jobs"], type: "aws:sqs/queue:Queue", nameKey: "name", uses: { redrivePolicy: "dlq" } },
  role: { words: ["role", "identity"], type: "aws:iam/role:Role", nameKey: "name", inputs: { assumeRolePolicy: "{}" } },
  db: {
    words: ["db", "database"],
    type: "aws:rds/instance:Instance",
    nameKey: "identifier",
    uses: { kmsKeyId: "key", dbSubnetGroupName: "shared" },
    inputs: { engine: "postgres", instanceClass: "db.t3.small" },
  },
  handler: {
    words: ["fn", "handler"],
    type: "aws:lambda/function:Function",
    nameKey: "name",
    uses: { role: "role", source: "queue", store: "bucket" },
    inputs: { runtime: "nodejs20.x" },
  },
};

interface Service {
  /** Stays the same through a rename. */
  id: string;
  name: string;
  roles: string[];
  /** Its one input that differs from other services', if any. */
  size: number;
  isEdited?: boolean;
}

interface Layout {
  services: Service[];
  spell: (words: string[]) => string;
  style: Record<string, 0 | 1>;
  /** The type of each service's component. */
  component?: string;
  hasBareChildNames?: boolean;
  isUnderPlatform?: boolean;
}

/** The roles that get a physical name from the program, and whether tags hold a name. */
interface Habits {
  chosen: string[];
  tags: "none" | "logical" | "service";
}

export interface Declared extends ResourceSpec {
  /** Equal on the two sides for one resource. */
  identity: string;
  urn: string;
}

function randomFrom(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    const again = mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61));
    return ((again ^ (again >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (count: number) => Math.floor(next() * count);
  const shuffled = <T>(items: T[]) =>
    items
      .map((item) => ({ item, at: next() }))
      .sort((a, b) => a.at - b.at)
      .map(({ item }) => item);
  return {
    chance: (share: number) => next() < share,
    below,
    shuffled,
    pick: <T>(items: T[]) => items[below(items.length)],
  };
}

function declare(layout: Layout, habits: Habits, deployed?: Set<string>): Declared[] {
  const all: Declared[] = [];
  const add = (identity: string, spec: Omit<ResourceSpec, "parent">, parent?: Declared) => {
    const types = [parent?.urn.split("::")[2], spec.type].filter(Boolean).join("$");
    all.push({ ...spec, identity, parent: parent?.urn, urn: `urn:pulumi:dev::project::${types}::${spec.name}` });
    return all.at(-1)!;
  };
  const shared = add("shared", { name: "shared-subnets", type: "aws:rds/subnetGroup:SubnetGroup" });
  const platform = layout.isUnderPlatform
    ? add("platform", { name: "platform", type: "acme:index:Platform", component: true })
    : undefined;
  for (const service of layout.services) {
    // Children with bare names differ only in their parents' types.
    const type = layout.hasBareChildNames ? `${layout.component}${service.name.replaceAll("-", "")}` : layout.component;
    const parent = layout.component
      ? add(service.id, { name: service.name, type: type!, component: true }, platform)
      : platform;
    const made: Record<string, Declared> = { shared };
    for (const role of service.roles) {
      const { words, type, nameKey, uses = {}, inputs } = ROLES[role];
      const name = layout.spell([...(layout.hasBareChildNames ? [] : [service.name]), words[layout.style[role]]]);
      const sources = Object.entries(uses).filter(([, from]) => made[from]);
      const valueFrom = ({ urn, identity }: Declared) =>
        !deployed || deployed.has(urn) ? `id of ${identity}` : UNKNOWN;
      const physical = habits.chosen.includes(role)
        ? `acme-${service.id}-${role}`
        : name + (deployed ? "9f8e7d6" : "1a2b3c4");
      const tags = { none: undefined, logical: { Name: name }, service: { service: service.name } }[habits.tags];
      const spec = {
        name,
        type,
        inputs: {
          ...inputs,
          ...(nameKey && { [nameKey]: physical }),
          ...(tags && role !== "policy" && { tags }),
          ...(["db", "handler"].includes(role) && { size: service.size + (service.isEdited ? 100 : 0) }),
          ...Object.fromEntries(sources.map(([key, from]) => [key, valueFrom(made[from])])),
        },
        inputsFrom: Object.fromEntries(sources.map(([key, from]) => [key, made[from].urn])),
      };
      made[role] = add(`${service.id}/${role}`, spec, parent);
    }
  }
  return all;
}

const kebab = (words: string[]) => words.join("-");
const camel = (words: string[]) => kebab(words).replace(/-(.)/g, (_, letter) => letter.toUpperCase());

export function refactor(
  seed: number,
  serviceCount?: number,
): { before: Declared[]; after: Declared[]; edits: string[] } {
  const { chance, below, pick, shuffled } = randomFrom(seed);
  const roleNames = Object.keys(ROLES);
  const roles = roleNames.filter((role) => role === "db" || chance(0.6));
  const habits: Habits = {
    chosen: roleNames.filter(() => chance(0.25)),
    tags: pick(["none", "none", "logical", "service"]),
  };
  const names = serviceCount
    ? Array.from({ length: serviceCount }, (_, i) => `${SERVICES[i % SERVICES.length]}-${i}`)
    : shuffled(SERVICES);
  const hasOwnSizes = chance(0.5);
  const service = (size: number): Service => ({ id: names[0], name: names.shift()!, roles, size });
  const services = Array.from({ length: serviceCount ?? 1 + below(8) }, (_, i) => service(hasOwnSizes ? i : 1));
  const style = Object.fromEntries(roleNames.map((role) => [role, 0 as const]));
  const old: Layout = { services, spell: kebab, style, component: chance(0.3) ? "acme:index:Service" : undefined };
  const next: Layout = { ...old, services: shuffled(services.map((one) => ({ ...one }))) };

  const MOVES: Record<string, () => unknown> = {
    "into components": () => (next.component = old.component ? "acme:platform:Service" : "acme:index:Service"),
    "under one component": () => (next.isUnderPlatform = true),
    "new words for roles": () =>
      (next.style = Object.fromEntries(roleNames.map((role) => [role, chance(0.6) ? 1 : 0]))),
    "camel case": () => (next.spell = camel),
    "a prefix": () => (next.spell = (words) => kebab(["app", ...words])),
    "bare names in components": () => Object.assign(next, { component: "acme:index:Service", hasBareChildNames: true }),
    "out of components": () => Object.assign(next, { component: undefined, hasBareChildNames: false, spell: camel }),
  };
  const AT_THE_SAME_TIME: Record<string, [share: number, edit: () => unknown]> = {
    "a service renamed": [0.3, () => (next.services[0].name = names.shift()!)],
    "another service renamed": [0.05, () => (next.services.at(-1)!.name = names.shift()!)],
    "a service resized": [0.2, () => (pick(next.services).isEdited = true)],
    "a service removed": [0.12, () => next.services.length > 1 && next.services.splice(below(next.services.length), 1)],
    "a service added": [0.12, () => next.services.push(service(50))],
    "a resource removed": [0.12, () => (pick(next.services).roles = roles.toSpliced(below(roles.length), 1))],
    "resources added": [0.12, () => (pick(next.services).roles = roleNames)],
  };
  const edits = serviceCount
    ? ["into components", "new words for roles"]
    : shuffled(Object.keys(MOVES)).slice(0, 1 + below(3));
  for (const edit of edits) MOVES[edit]();
  for (const [title, [share, edit]] of serviceCount ? [] : Object.entries(AT_THE_SAME_TIME)) {
    if (!chance(share)) continue;
    edit();
    edits.push(title);
  }
  const before = declare(old, habits);
  return { before, after: declare(next, habits, new Set(before.map(({ urn }) => urn))), edits };
}
