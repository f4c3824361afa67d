// Seeded edits to a cluster. They never say what the engine will make of them.
import { secret } from "../testbed/stack";
import { explicitProvider, keyOf } from "./clusters";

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
  unshield: (spec) => delete spec.options.ignoreChanges,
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
  switchProvider(spec, run) {
    const pkg = spec.type.split(":")[0];
    spec.provider = `west-${pkg}`;
    run.newProviders.set(spec.provider, {
      ...explicitProvider(spec.provider, pkg, "west"),
      options: { dependsOn: [`first-${pkg}`] },
    });
  },
  taint: (spec, run) => run.tainted.push(spec.key),
  flag: (spec, run) => run.flagged.push(spec.key),
  drift: (spec, run) => run.drifted.push([spec.key, { key: "drifted" }]),
  harmlessDrift: (spec, run) => run.drifted.push([spec.key, { size: "drifted" }]),

  // Which cloud object the resource stands for. `withCloudIds` fills in the ids once they exist.
  importOwn: (spec) => (spec.adopts = { by: "import", id: "own" }),
  importRespelt: (spec) => (spec.adopts = { by: "import", id: "respelt" }),
  importOther: (spec) => (spec.adopts = { by: "import", id: "other" }),
  getOwn: (spec) => (spec.adopts = { by: "get", id: "own" }),
  getOther: (spec) => (spec.adopts = { by: "get", id: "other" }),
  manage: (spec) => delete spec.adopts,
};

const ADOPTIONS = {
  created: ["importOwn", "importOther", "importOther", "getOwn", "getOwn", "getOther"],
  imported: ["manage", "importOther", "importOther", "getOwn", "remove"],
  read: ["manage", "importOwn", "importOwn", "getOther", "remove"],
};
const OF_INPUTS = ["force", "force", "force", "nested", "resize", "resize", "resize", "relabel", "shield"];

function chooseEdit({ chance, pick }, spec, run) {
  if (run.editsInputsOnly) return spec.origin ? undefined : pick(OF_INPUTS);
  if (spec.origin) {
    const canRespell = spec.origin !== "read" && spec.type.endsWith("Plain");
    const edit = canRespell && chance(0.5) ? "importRespelt" : pick(ADOPTIONS[spec.origin]);
    // Under --target, the engine can take a resource that is only read for a duplicate.
    return run.isPartial && /^(remove|get)/.test(edit) ? "manage" : edit;
  }
  if (spec.options.replacementTrigger && chance(0.6)) return "trigger";
  if (spec.options.ignoreChanges && chance(0.2)) return "unshield";
  const choices = [...OF_INPUTS, "newOption", "flag", "switchProvider"];
  if (run.isPartial) choices.push("switchProvider", "switchProvider");
  else choices.push("alias", "aliasAndForce", "rename");
  if (run.allowsRemovals) choices.push("remove", ...(run.isPartial ? ["remove", "remove"] : []));
  if (run.canTaint) choices.push("taint");
  if (run.refreshes) choices.push("drift", "drift", "harmlessDrift");
  const edit = pick(choices);
  return edit === "switchProvider" && spec.provider && run.isPartial ? "force" : edit;
}

/** What depended on a removed resource gets a value of its own. */
function detachFromRemoved(specs, edits) {
  const removed = specs.filter((spec) => spec.removed).map(({ key }) => key);
  const uses = (value) => removed.some((key) => JSON.stringify(value ?? null).includes(`"${key}"`));
  for (const { inputs = {}, options = {}, key } of specs) {
    for (const input of ["from", "note", "region", "token"].filter((input) => uses(inputs[input])))
      [inputs[input], edits[`${key}.${input}`]] = ["detached", "detach"];
    for (const option of ["replaceWith", "deletedWith"].filter((option) => uses(options[option])))
      delete options[option];
  }
}

/** A cluster of one resource, with this edit. */
export function editAlone(before, edit, run) {
  const after = structuredClone(before);
  EDITS[edit](after, run);
  return { before: [before], after: after.removed ? [] : [after], edits: { [before.key]: edit } };
}

export function editCluster(dice, before, run) {
  const { chance, pick } = dice;
  for (const spec of before.filter(({ origin }) => origin && origin !== "created")) {
    spec.adopts = { by: spec.origin === "read" ? "get" : "import", id: "own" };
  }
  const after = structuredClone(before);
  const edits = {};
  for (const spec of after) {
    if (
      spec.component &&
      !run.isPartial &&
      !run.editsInputsOnly &&
      chance(0.3) &&
      !after.some(({ origin }) => origin)
    ) {
      edits[spec.key] = "alias";
      const options = { aliases: [{ name: spec.name, type: spec.type }] };
      Object.assign(spec, { name: `${spec.name}-new`, type: "app:index:Piece", options });
    } else if (spec.type.startsWith("pulumi:providers:") && !run.isPartial && chance(0.4)) {
      edits[spec.key] = pick(["region", "token"].filter((input) => !spec.inputs[input].$ref));
      spec.inputs[edits[spec.key]] = rewritten(spec.inputs[edits[spec.key]]);
    } else if (keyOf(spec.name) && (spec.origin || chance(0.65))) {
      let edit = chooseEdit(dice, spec, run);
      if (!edit) continue;
      if (spec.options.protect && ["rename", "remove"].includes(edit)) edit = "resize";
      if (spec.options.protect && !["resize", "relabel", "alias"].includes(edit)) spec.options.protect = false;
      // The engine finds a --replace target under neither URN when its parent has an alias.
      if (edit === "flag" && (edits[spec.parent] || !run.canFlag)) edit = "force";
      // In a partial run, the engine can take what a detached resource used for a duplicate.
      const isUsed = () => after.some((other) => other !== spec && JSON.stringify(other).includes(`"${spec.key}"`));
      if (edit === "remove" && run.isPartial && isUsed()) edit = "force";
      EDITS[(edits[spec.key] = edit)](spec, run);
    }
  }
  detachFromRemoved(after, edits);
  return { before, after: after.filter((spec) => !spec.removed), edits };
}

/** Turns `adopts` into an `import` or a `get`, and puts what it names in the fake cloud. */
export function withCloudIds(specs, store) {
  const ids = new Map(store.all().map(({ name, id }) => [name, id]));
  return specs.map(({ adopts, ...spec }) => {
    if (!adopts) return spec;
    const { key, type, inputs } = spec;
    const found = (id) => {
      const computed = type.endsWith("Echo") ? {} : { id, arn: `arn:${id}`, endpoint: `endpoint:${id}` };
      if (!store.get({ type, id })) store.put({ type, id, name: "found", outputs: { ...inputs, ...computed } });
      return id;
    };
    const own = spec.origin === "created" ? ids.get(key) : found(`${key}-found`);
    const id = adopts.id === "other" ? found(`${key}-other`) : adopts.id === "own" ? own : own.toUpperCase();
    if (adopts.by === "get") return { ...spec, inputs: {}, options: {}, get: id };
    return { ...spec, options: { ...spec.options, import: id } };
  });
}
