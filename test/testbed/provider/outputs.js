// What the fake cloud makes of a resource's inputs.
const { randomBytes } = require("node:crypto");
const { UNKNOWN, editAt, parsePath, select } = require("./values");

const DEFAULT_COMPUTED = ["id", "arn", "endpoint"];

const withSuffix = (name) => `${name}-${randomBytes(4).toString("hex").slice(1)}`;
const valueAt = (value, path) => select(value, parsePath(path))[0];

function editAll(value, paths = [], edit) {
  return paths.reduce((edited, path) => editAt(edited, parsePath(path), (item) => edit(item, path)), value);
}

function withAutoName(inputs, oldInputs, name, { autoName }) {
  if (!autoName) return inputs;
  return editAll(inputs, [autoName], (given) => given ?? valueAt(oldInputs, autoName) ?? withSuffix(name));
}

const newId = (inputs, name, { idFrom }) => (idFrom ? valueAt(inputs, idFrom) : withSuffix(name));

/** Without an id, as in the preview of a create, the computed outputs are unknown. */
function outputsOf(inputs, id, { computed = DEFAULT_COMPUTED, lowerCase, reverse, fill = {} }) {
  const compute = (path) => (!id ? UNKNOWN : path === "id" ? id : `${path}:${id}`);
  let outputs = editAll(inputs, lowerCase, (text) => text?.toLowerCase());
  outputs = editAll(outputs, reverse, (list) => list?.toReversed());
  outputs = editAll(outputs, Object.keys(fill), (given, path) => given ?? fill[path]);
  return editAll(outputs, computed, (given, path) => given ?? compute(path));
}

function previewOfUpdate(outputs, { unknownOnUpdate, forgetsOutputs, computed = DEFAULT_COMPUTED }) {
  // azure-native's Update keeps these two, and makes every other output that is no input unknown.
  const forgotten = computed.filter((path) => !["name", "location"].includes(path));
  return editAll(outputs, forgetsOutputs ? forgotten : unknownOnUpdate, () => UNKNOWN);
}

/** The inputs that a Read reports: those the program set, or on import all that it could have set. */
function inputsOf(outputs, oldInputs, { computed = DEFAULT_COMPUTED }) {
  const isInput = (key) => (Object.keys(oldInputs).length > 0 ? key in oldInputs : !computed.includes(key));
  return Object.fromEntries(Object.entries(outputs).filter(([key]) => isInput(key)));
}

module.exports = { inputsOf, newId, outputsOf, previewOfUpdate, withAutoName };
