// Many stacks at once, written straight into a backend: deploying each would take minutes.
import fs from "node:fs";
import path from "node:path";

export interface StoredSpec {
  name: string;
  type: string;
  /** The name of an earlier resource. */
  parent?: string;
  /** Any other key of a resource in state, such as `protect` or `delete`. */
  [key: string]: unknown;
}

/** What `pulumi stack export` prints for a stack of these resources. */
export function exportOf(project: string, stack: string, specs: StoredSpec[]) {
  const urnOf = (type: string, name: string) => `urn:pulumi:${stack}::${project}::${type}::${name}`;
  const root = { urn: urnOf("pulumi:pulumi:Stack", `${project}-${stack}`), type: "pulumi:pulumi:Stack", custom: false };
  const provider = {
    urn: urnOf("pulumi:providers:aws", "default"),
    type: "pulumi:providers:aws",
    custom: true,
    id: "1",
  };
  const qualifiedTypes = new Map<string, string>();
  const resources = specs.map(({ name, type, parent, custom = true, ...rest }, position) => {
    const above = parent && qualifiedTypes.get(parent);
    qualifiedTypes.set(name, above ? `${above}$${type}` : type);
    return {
      urn: urnOf(qualifiedTypes.get(name), name),
      type,
      custom,
      parent: above ? urnOf(above, parent) : root.urn,
      ...(custom && { id: `id-${position}`, provider: `${provider.urn}::${provider.id}` }),
      ...rest,
    };
  });
  const manifest = { time: "2026-01-01T00:00:00Z", magic: "", version: "" };
  return { version: 3, deployment: { manifest, resources: [root, provider, ...resources] } };
}

/** Stores an export as a stack of the file backend in `directory`, and returns the file. */
export function storeInFileBackend(directory: string, project: string, stack: string, { deployment }) {
  const file = path.join(directory, ".pulumi", "stacks", project, `${stack}.json`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(path.join(directory, ".pulumi", "meta.yaml"), "version: 1\n");
  const checkpoint = { stack: `organization/${project}/${stack}`, latest: deployment };
  fs.writeFileSync(file, JSON.stringify({ version: 3, checkpoint }, null, 4));
  return file;
}
