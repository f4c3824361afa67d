// Decides what changed in a resource and what forces a replace, as its scripted behaviour says.
const { isDeepStrictEqual } = require("node:util");
const { child, covers, editAt, isContainer, isSecret, overlaps, parsePath, reveal, select } = require("./values");

const byJson = (a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);
// Assets and archives are equal when their hashes are.
const comparable = (value) => (isContainer(value) ? value : (value?.hash ?? value));

/** The deepest differences between what is `stored` and what is `wanted`. `asked` is the old input. */
function* differences(stored, asked, wanted, path, behaviour) {
  const [old, next] = [reveal(stored), reveal(wanted)];
  const isFilledByCloud = next === undefined && asked === undefined && typeof path.at(-1) === "string";
  if (isFilledByCloud) return;

  if (behaviour.secretnessChanges && old !== undefined && isSecret(stored) !== isSecret(wanted)) {
    yield { path, old, next };
  } else if (isContainer(old) && isContainer(next) && Array.isArray(old) === Array.isArray(next)) {
    for (const name of new Set([...Object.keys(old), ...Object.keys(next)])) {
      const key = Array.isArray(old) ? Number(name) : name;
      yield* differences(child(old, key), child(reveal(asked), key), child(next, key), [...path, key], behaviour);
    }
  } else if (!isDeepStrictEqual(comparable(old), comparable(next))) {
    yield { path, old, next };
  }
}

function forces(pattern, { path, old, next }) {
  const below = pattern.slice(path.length);
  return overlaps(pattern, path) && [old, next].some((value) => select(value, below).length > 0);
}

/** Returns `{ path, kind, replaces }` for each change. */
function diff({ oldOutputs, oldInputs, inputs, ignoreChanges = [] }, behaviour) {
  const paths = (list = []) => list.map(parsePath);
  const sort = (list) => (Array.isArray(list) ? list.toSorted(byJson) : list);
  const sortSets = (value) => paths(behaviour.sets).reduce((sorted, path) => editAt(sorted, path, sort), value);
  const ignored = paths(behaviour.honoursIgnoreChanges ? ignoreChanges : []);
  const stored = behaviour.comparesInputs ? oldInputs : oldOutputs;

  const changes = [...differences(sortSets(stored), oldInputs, sortSets(inputs), [], behaviour)]
    .filter(({ path }) => !ignored.some((pattern) => covers(pattern, path)))
    .map((change) => ({
      path: change.path,
      kind: change.old === undefined ? "ADD" : change.next === undefined ? "DELETE" : "UPDATE",
      replaces: paths(behaviour.forceNew).some((pattern) => forces(pattern, change)),
    }));
  return [...changes, ...paths(behaviour.alwaysReplace).map((path) => ({ path, kind: "UPDATE", replaces: true }))];
}

module.exports = { diff };
