// A Pulumi program that declares whatever resources.json lists. Each test project gets a copy as its index.js.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const pulumi = require("@pulumi/pulumi");

const declared = new Map();
const outputsInUse = new Set();
const sha256 = (text) => createHash("sha256").update(text).digest("hex").slice(0, 12);
const steps = (path) => path.match(/[^.[\]]+/g);

const phase = pulumi.runtime.isDryRun() ? "preview" : "update";

function read(file) {
  return JSON.parse(fs.readFileSync(`${__dirname}/${file}`, "utf8"), (key, value) => {
    if (key === "$ref" || key === "insideApplyOf") outputsInUse.add(steps(value[1])[0]);
    return value;
  });
}

/** Notes this run, and returns how many there have been. */
function countRun() {
  if (!process.env.TESTBED_STACK) return 1;
  const log = `${process.env.TESTBED_STACK}/program-runs.jsonl`;
  fs.appendFileSync(log, `"${phase}"\n`);
  return fs.readFileSync(log, "utf8").split("\n").length - 1;
}

function specsOf(run) {
  const other = phase === "preview" && fs.existsSync(`${__dirname}/previews.json`) && read("previews.json");
  return other && run > other.afterRun ? other.specs : read("resources.json");
}

function resource(key) {
  if (!declared.has(key)) throw new Error(`${key} is not declared earlier in the list`);
  return declared.get(key);
}

const output = (key, path) => steps(path).reduce((value, step) => value[step], resource(key));

function input(value) {
  if (Array.isArray(value)) return value.map(input);
  if (typeof value !== "object" || value === null) return value;
  if ("$ref" in value) return output(...value.$ref);
  if ("$secret" in value) return pulumi.secret(input(value.$secret));
  if ("$asset" in value) return new pulumi.asset.StringAsset(value.$asset);
  if ("$digest" in value) return pulumi.output(input(value.$digest)).apply(sha256);
  if ("$concat" in value) return pulumi.concat(...input(value.$concat));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, input(item)]));
}

function alias(spec) {
  if (spec.parent === null) return { ...spec, parent: pulumi.rootStackResource };
  return declared.has(spec.parent) ? { ...spec, parent: resource(spec.parent) } : spec;
}

function resourceOptions({ options = {}, parent, provider, version, get }) {
  return {
    ...options,
    id: get,
    version: version ?? undefined,
    parent: parent && resource(parent),
    provider: provider && resource(provider),
    aliases: options.aliases?.map(alias),
    dependsOn: options.dependsOn?.map(resource),
    deletedWith: options.deletedWith && resource(options.deletedWith),
    replaceWith: options.replaceWith?.map(resource),
    replacementTrigger: input(options.replacementTrigger),
  };
}

// The SDK takes the caller of a subclass's constructor for the source position.
class Custom extends pulumi.CustomResource {}
class Component extends pulumi.ComponentResource {}
class Provider extends pulumi.ProviderResource {}

function declare(spec) {
  const { type, name } = spec;
  const inputs = input(spec.inputs ?? {});
  const options = resourceOptions(spec);
  if (spec.component) return new Component(type, name, inputs, options);

  // The SDK exposes only the outputs that are named among the inputs.
  const props = { ...Object.fromEntries([...outputsInUse].map((key) => [key, undefined])), ...inputs };
  const packageRef = spec.package && pulumi.runtime.registerPackage(spec.package);
  const [, providerOf] = type.split("pulumi:providers:");
  if (providerOf) return new Provider(providerOf, name, props, options, false, packageRef);
  return new Custom(type, name, props, options, false, packageRef);
}

function add(spec) {
  const [key, path, input] = spec.insideApplyOf ?? [];
  const using = (value) => (input ? { ...spec, inputs: { ...spec.inputs, [input]: value } } : spec);
  const made = key ? output(key, path).apply((value) => declare(using(value))) : declare(spec);
  declared.set(spec.key ?? spec.name, made);
  return made;
}

const specs = specsOf(countRun());
if (process.env.TESTBED_REGISTRAR) module.exports = () => require(process.env.TESTBED_REGISTRAR)(specs, add);
else for (const spec of specs) add(spec);
