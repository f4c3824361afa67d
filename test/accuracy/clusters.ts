// Seeded stacks. A stack is many small, independent clusters, so one cluster is a whole failing case.
import { concat, ref, secret } from "../testbed/stack";

const FORCING = ["key", "from", "spec.key"];
const BEHAVIOURS = {
  Plain: { forceNew: FORCING, idIgnoresCase: true },
  AutoNamed: { forceNew: [...FORCING, "name"], autoName: "name" },
  DeleteFirst: { forceNew: FORCING, deleteFirst: true },
  Coarse: { forceNew: FORCING, detailedDiff: false },
  Vague: { forceNew: FORCING, unknownOnUpdate: ["endpoint"] },
  Forgetful: { forceNew: FORCING, forgetsOutputs: true },
  Bridged: { forceNew: FORCING, honoursIgnoreChanges: true },
  Native: { diffUnknown: true, deleteFirst: true, comparesInputs: true },
  Echo: { forceNew: FORCING, computed: [] },
};
const PACKAGES = ["gen", "gen", "gen", "gen", "legacy", "azure-native"];
const kindsIn = (pkg) => (pkg === "azure-native" ? ["Forgetful"] : Object.keys(BEHAVIOURS));

const scriptOf = (pkg) => ({
  types: Object.fromEntries(kindsIn(pkg).map((kind) => [`${pkg}:index:${kind}`, BEHAVIOURS[kind]])),
  ...(pkg === "legacy" && { supportsPreview: false, acceptSecrets: false }),
});

export const SCRIPTS = Object.fromEntries(PACKAGES.map((pkg) => [pkg, scriptOf(pkg)]));

/** Under --target, the engine fails on a resource whose old default provider is not registered yet. These see to that. */
export const ANCHORS = [...new Set(PACKAGES)].map((pkg) => ({ name: `first-${pkg}`, type: `${pkg}:index:Forgetful` }));

export const GUARDED_NAMES = [{ name: "g*" }];

/** A member's key is `g` or `u` for guarded or not, a number, and `x`. Its name begins with the key, even when renamed. */
export const keyOf = (name) => /^[gu]\d+x/.exec(name)?.[0];

export function random(seed) {
  let state = seed * 2654435761;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  return { chance: (odds) => next() < odds, pick: (choices) => choices[Math.floor(next() * choices.length)] };
}

export const explicitProvider = (key, pkg, region) => ({
  key,
  name: key,
  type: `pulumi:providers:${pkg}`,
  inputs: { region, token: secret("t1") },
});

const outputsOf = ({ type }) => [
  "key",
  "size",
  ...(type.endsWith("Echo") ? [] : ["id", "arn", "endpoint"]),
  ...(type.endsWith("AutoNamed") ? ["name", "name"] : []),
];

function link({ chance, pick }, member, source, minor) {
  const value = ref(source.key, pick(outputsOf(source)));
  const mixed = pick([concat("at/", value), concat(ref(source.key, "size"), "/", value)]);
  member.inputs[pick(["from", "from", "note"])] = chance(0.25) ? mixed : value;
  if (chance(0.08) && minor >= 260) {
    Object.assign(member.options, pick([{ replaceWith: [source.key] }, { deletedWith: source.key }]));
  }
}

export function pickType({ pick }) {
  const pkg = pick(PACKAGES);
  return `${pkg}:index:${pick(kindsIn(pkg))}`;
}

/** As a Kubernetes provider takes its config from a cluster. A new `region` forces a replace, and a new `token` does not. */
function providerFedBy({ chance, pick }, key, source, isPartial) {
  const [pkg, , kind] = source.type.split(":");
  // The engine fails on a provider that goes with a delete-first root: it closes it before it has deleted what it holds.
  // It also refuses to replace a provider when the run leaves out some of those resources.
  const mayForce = !(source.options.deleteBeforeReplace ?? BEHAVIOURS[kind].deleteFirst) && !isPartial;
  const provider = explicitProvider(key, pkg, "east");
  provider.inputs[mayForce && chance(0.65) ? "region" : "token"] = ref(source.key, pick(outputsOf(source)));
  return provider;
}

/** A guarded resource with nothing about it but what `edit` needs. */
export function loneResource(number, type, edit) {
  const key = `g${number * 10}x`;
  const options = edit === "trigger" ? { replacementTrigger: "1" } : {};
  const inputs = { key: `${key}-key`, size: `${key}-size` };
  return { key, name: key, type, inputs, options, ...(edit.startsWith("import") && { origin: "created" }) };
}

export function makeCluster(dice, number, { minor, isPartial, providerOdds }) {
  const { chance, pick } = dice;
  const pkg = pick(PACKAGES);
  const component = chance(0.2)
    ? { key: `c${number}`, name: `c${number}`, type: "app:index:Part", component: true }
    : undefined;
  const size = pick([1, 2, 3, 3, 4, 5]);
  const hasProvider = chance(providerOdds);
  // The first member feeds the provider, and the provider holds the others.
  const isChain = hasProvider && size > 1 && chance(0.8);
  let provider = hasProvider && !isChain ? explicitProvider(`p${number}`, pkg, "east") : undefined;
  const members = [];
  for (let i = 0; i < size; i++) {
    if (isChain && i === 1) provider = providerFedBy(dice, `p${number}`, members[0], isPartial);
    const key = `${chance(i === 0 ? 0.4 : 0.6) ? "g" : "u"}${number * 10 + i}x`;
    const kind = pick(kindsIn(pkg));
    const inputs = {
      key: chance(0.2) ? secret(`${key}-key`) : `${key}-key`,
      size: `${key}-size`,
      spec: { key: "k", label: "l" },
    };
    const options = kind === "Native" ? { replaceOnChanges: FORCING } : {};
    const type = `${pkg}:index:${kind}`;
    const member = { key, name: key, type, inputs, options, parent: component?.key, provider: provider?.key };
    if (members.length > 0 && chance(isChain ? 0.4 : 0.85)) link(dice, member, pick(members), minor);
    // The engine refuses to replace what still has `import`, so nothing upstream may replace such a resource.
    if (i === 0 && !provider && kind !== "AutoNamed" && chance(0.3)) {
      Object.assign(member, { origin: pick(["imported", isPartial ? "imported" : "read", "created"]) });
      inputs.key = `${key}-key`;
      members.push(member);
      continue;
    }
    if (chance(0.1)) options.ignoreChanges = [pick(["key", "from", "spec"])];
    if (chance(0.1)) options.deleteBeforeReplace = chance(0.7);
    if (chance(0.05)) options.retainOnDelete = true;
    if (chance(0.08) && minor >= 208) options.replacementTrigger = "1";
    // The engine fails a run on a protected replace, so only lone resources are protected.
    if (size === 1 && !provider && chance(0.4)) options.protect = true;
    members.push(member);
  }
  return [component, ...members.toSpliced(isChain ? 1 : 0, 0, provider)].filter(Boolean);
}
