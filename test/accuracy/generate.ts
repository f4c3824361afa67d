// Seeded stacks and edits. A stack is many small, independent clusters, so one cluster is a whole failing case.
import { concat, ref, secret } from "../testbed/stack";

const FORCING = ["key", "from", "spec.key"];
const BEHAVIOURS = {
  Plain: { forceNew: FORCING },
  AutoNamed: { forceNew: [...FORCING, "name"], autoName: "name" },
  DeleteFirst: { forceNew: FORCING, deleteFirst: true },
  Coarse: { forceNew: FORCING, detailedDiff: false },
  Vague: { forceNew: FORCING, unknownOnUpdate: ["endpoint"] },
  Bridged: { forceNew: FORCING, honoursIgnoreChanges: true },
  Native: { diffUnknown: true, deleteFirst: true, comparesInputs: true },
  Echo: { forceNew: FORCING, computed: [] },
};
const PACKAGES = ["gen", "gen", "gen", "legacy"];

export const script = {
  types: Object.fromEntries(
    PACKAGES.flatMap((pkg) => Object.entries(BEHAVIOURS).map(([kind, how]) => [`${pkg}:index:${kind}`, how])),
  ),
  packages: { legacy: { supportsPreview: false, acceptSecrets: false } },
};

export const config = { guard: [{ name: "g*" }] };

/** Names are `g` or `u` for guarded or not, a number, and `x`. A rename adds a suffix. */
export const idOf = (name) => /^[gu]\d+x/.exec(name)?.[0];

function random(seed) {
  let state = seed * 2654435761;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  return { chance: (odds) => next() < odds, pick: (choices) => choices[Math.floor(next() * choices.length)] };
}

function makeCluster({ chance, pick }, number, minor) {
  const pkg = pick(PACKAGES);
  const component = chance(0.3)
    ? { key: `c${number}`, name: `c${number}`, type: "app:index:Part", component: true }
    : undefined;
  const provider = chance(0.15)
    ? {
        key: `p${number}`,
        name: `p${number}`,
        type: `pulumi:providers:${pkg}`,
        inputs: { region: "east", token: secret("t1") },
      }
    : undefined;
  const members = [];
  for (let i = 0, size = pick([1, 2, 3, 3, 4, 5]); i < size; i++) {
    const key = `${chance(i === 0 ? 0.3 : 0.6) ? "g" : "u"}${number * 10 + i}x`;
    const kind = pick(Object.keys(BEHAVIOURS));
    const inputs = {
      key: chance(0.2) ? secret(`${key}-key`) : `${key}-key`,
      size: `${key}-size`,
      spec: { key: "k", label: "l" },
    };
    const options = kind === "Native" ? { replaceOnChanges: FORCING } : {};
    const source = members.length > 0 && chance(0.85) ? pick(members) : undefined;
    if (source) {
      const outputs = [
        "key",
        "size",
        ...(source.type.endsWith("Echo") ? [] : ["id", "arn", "endpoint"]),
        ...(source.type.endsWith("AutoNamed") ? ["name", "name"] : []),
      ];
      const value = ref(source.key, pick(outputs));
      inputs[pick(["from", "from", "note"])] = chance(0.2) ? concat("at/", value) : value;
      if (chance(0.08) && minor >= 260) options[pick(["replaceWith", "deletedWith"])] = source.key;
      if (options.replaceWith) options.replaceWith = [source.key];
    }
    if (chance(0.1)) options.ignoreChanges = [pick(["key", "from", "spec"])];
    if (chance(0.1)) options.deleteBeforeReplace = chance(0.7);
    if (chance(0.05)) options.retainOnDelete = true;
    if (chance(0.08) && minor >= 208) options.replacementTrigger = "1";
    // The engine fails a run on a protected replace, so only lone resources are protected.
    if (size === 1 && !provider && chance(0.4)) options.protect = true;
    members.push({
      key,
      name: key,
      type: `${pkg}:index:${kind}`,
      inputs,
      options,
      parent: component?.key,
      provider: provider?.key,
    });
  }
  return [component, provider, ...members].filter(Boolean);
}

const rewritten = (value) => (value.$secret ? secret(`${value.$secret}-2`) : `${value}-2`);

/** Each changes a copy of a resource, or notes in `run` what happens outside the program. */
const EDITS = {
  force: (spec) => (spec.inputs.key = rewritten(spec.inputs.key)),
  nested: (spec) => (spec.inputs.spec.key = "k2"),
  resize: (spec) => (spec.inputs.size = rewritten(spec.inputs.size)),
  relabel: (spec) => (spec.inputs.spec.label = "l2"),
  shield(spec) {
    spec.options.ignoreChanges = ["key", "from"];
    EDITS.force(spec);
  },
  alias(spec) {
    spec.options.aliases = [{ name: spec.name }];
    spec.name += "-new";
  },
  aliasAndForce: (spec) => [EDITS.alias(spec), EDITS.force(spec)],
  rename: (spec) => (spec.name += "-new"),
  remove: (spec) => (spec.removed = true),
  trigger: (spec) => (spec.options.replacementTrigger &&= "2"),
  newOption(spec) {
    spec.options.replaceOnChanges = [...(spec.options.replaceOnChanges ?? []), "size"];
    EDITS.resize(spec);
  },
  taint: (spec, run) => run.tainted.push(spec.key),
  flag: (spec, run) => run.flagged.push(spec.key),
  drift: (spec, run) => run.drifted.push([spec.key, { key: "drifted" }]),
  harmlessDrift: (spec, run) => run.drifted.push([spec.key, { size: "drifted" }]),
};

function editCluster({ chance, pick }, before, run, minor) {
  const choices = [
    "force",
    "force",
    "force",
    "nested",
    "resize",
    "resize",
    "resize",
    "relabel",
    "shield",
    "newOption",
    "flag",
  ];
  if (!run.targeted) choices.push("alias", "aliasAndForce", "rename", "remove");
  if (minor >= 208) choices.push("taint");
  if (run.refresh) choices.push("drift", "drift", "harmlessDrift");

  const after = structuredClone(before);
  const edits = {};
  for (const spec of after) {
    if (spec.component && !run.targeted && chance(0.3)) {
      edits[spec.key] = "alias";
      Object.assign(spec, {
        name: `${spec.name}-new`,
        type: "app:index:Piece",
        options: { aliases: [{ name: spec.name, type: spec.type }] },
      });
    } else if (spec.type.startsWith("pulumi:providers:") && !run.targeted && chance(0.6)) {
      edits[spec.key] = pick(["region", "token"]);
      spec.inputs[edits[spec.key]] = rewritten(spec.inputs[edits[spec.key]]);
    } else if (idOf(spec.name) && chance(0.55)) {
      let edit = spec.options.replacementTrigger && chance(0.6) ? "trigger" : pick(choices);
      if (spec.options.protect && ["rename", "remove"].includes(edit)) edit = "resize";
      if (spec.options.protect && !["resize", "relabel", "alias"].includes(edit)) spec.options.protect = false;
      // The engine finds a --replace target under neither URN when its parent has an alias.
      if (edit === "flag" && edits[spec.parent]) edit = "force";
      EDITS[(edits[spec.key] = edit)](spec, run);
    }
  }

  // What depended on a removed resource gets a value of its own.
  const removed = after.filter((spec) => spec.removed).map(({ key }) => key);
  const uses = (value) => removed.some((key) => JSON.stringify(value ?? null).includes(`"${key}"`));
  for (const { inputs = {}, options = {}, key } of after) {
    for (const input of ["from", "note"].filter((input) => uses(inputs[input])))
      [inputs[input], edits[`${key}.${input}`]] = ["detached", "detach"];
    for (const option of ["replaceWith", "deletedWith"].filter((option) => uses(options[option])))
      delete options[option];
  }
  return { before, after: after.filter((spec) => !spec.removed), edits };
}

export function generate(seed, clusterCount, minor) {
  const dice = random(seed);
  const run = { refresh: seed % 5 === 3, targeted: seed % 5 === 4, tainted: [], flagged: [], drifted: [] };
  const clusters = Array.from({ length: clusterCount }, (_, i) =>
    editCluster(dice, makeCluster(dice, i + 1, minor), run, minor),
  );
  const targets = run.targeted
    ? clusters.flatMap(({ after }) => after.filter(({ name }) => idOf(name) && dice.chance(0.6)))
    : [];
  return { ...run, clusters, targets: targets.map(({ key }) => key) };
}
