// A replace makes the new resource, and then deletes the old one by its id. Where the id is a name that the program
// fixes, both may be one object: the create overwrites it, and the delete removes it. State then holds what the cloud does not.
import { compareInputs } from "../properties/compare";
import { valueAt } from "../properties/path";
import { strings } from "../properties/value";
import { pathOf, rootOf, type Cause, type Replace } from "./change";
import { automaticName, containerPaths, isContainerPath, isScopePath, physicalName } from "./physical-name";
import type { Goal, Prior } from "./resource";
import { ownsCloudObject } from "./twins";

/** Whether the id is made from a fixed name, and neither that nor any other input that the id holds changes. */
export function keepsIdentity(old: Prior, next: Goal): boolean {
  const name = ownsCloudObject(old) && !automaticName(old) ? physicalName(old) : undefined;
  if (!name || physicalName(next)?.value !== name.value) return false;
  const endsInName = old.id === name.value || ["/", ":"].some((mark) => old.id.endsWith(mark + name.value));
  if (!endsInName) return false;
  const parts = new Set(old.id.split(/[/:]/));
  const inId = Object.entries(old.inputs).filter(([, value]) => strings(value).some((text) => parts.has(text)));
  const locating = [
    ...[old, next].flatMap(containerPaths),
    ...inId.flatMap(([key, value]) => (typeof value === "string" ? [[key]] : [])),
  ];
  return locating.every((path) => compareInputs(valueAt(old.inputs, path), valueAt(next.inputs, path)) === "equal");
}

/** Whether a cause of the replace puts the new object in another region, project, cluster or the like. */
function movesIt(cause: Cause): boolean {
  if (cause.kind === "provider") return cause.paths.some(isContainerPath);
  if (cause.kind === "edge" && cause.edge === "provider") {
    const { source } = cause;
    // A provider whose config comes from a replaced resource, such as a cluster, reaches the new one.
    return rootOf(source).root !== source || source.causes.some((one) => isContainerPath(pathOf(one) ?? []));
  }
  const path = pathOf(cause);
  return path !== undefined && isScopePath(path);
}

export function hitsSameObject({ old, next, causes, deleteFirst }: Replace): boolean {
  // An import makes nothing, and a retained resource is not deleted.
  const isImport = old.isBeingImported || causes.some((cause) => cause.kind === "forced" && cause.by === "import");
  return !deleteFirst && !old.retainOnDelete && !isImport && keepsIdentity(old, next) && !causes.some(movesIt);
}
