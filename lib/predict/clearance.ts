import { digest } from "../util/digest";
import { formatPath, type Path } from "../properties/path";
import type { Prior } from "../model/resource";

/**
 * An update sees one resource at a time, and has to presume the rest from state. A preview sees the whole program, and
 * leaves these keys to say which presumptions were wrong. Each is tied to one incarnation of a resource.
 */
export const clearance = {
  replaced: (root: Prior): string => key("replaced", root),
  spared: (dependent: Prior): string => key("spared", dependent),
  gone: (old: Prior): string => key("gone", old),
  optionDropped: (old: Prior, paths: readonly Path[]): string => key("option", old, ...paths.map(formatPath).sort()),
  stays: (namesake: Prior): string => key("stays", namesake),
};

function key(kind: string, old: Prior, ...details: string[]): string {
  return digest(kind, old.urn, old.created ?? old.id, ...details).slice(0, 20);
}
