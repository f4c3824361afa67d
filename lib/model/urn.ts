interface Urn {
  readonly stack: string;
  readonly project: string;
  /** The types of all ancestors below the stack, joined by `$`. */
  readonly parentType: string;
  readonly type: string;
  readonly name: string;
}

export function parseUrn(urn: string): Urn {
  const [head = "", project = "", qualified = "", ...name] = urn.split("::");
  const split = qualified.lastIndexOf("$");
  return {
    stack: head.replace("urn:pulumi:", ""),
    project,
    parentType: qualified.slice(0, Math.max(split, 0)),
    type: qualified.slice(split + 1),
    name: name.join("::"),
  };
}

export function formatUrn(urn: Urn): string {
  return `urn:pulumi:${urn.stack}::${urn.project}::${qualifiedType(urn)}::${urn.name}`;
}

export const STACK_TYPE = "pulumi:pulumi:Stack";

/** What a child's URN holds as its `parentType`. */
export function qualifiedType({ parentType, type }: Urn): string {
  return parentType ? `${parentType}$${type}` : type;
}

const PROVIDER_PREFIX = "pulumi:providers:";

export const isProviderType = (type: string): boolean => type.startsWith(PROVIDER_PREFIX);

/** Whether the engine made this provider. It names one "default", with its version or its download URL after that. */
export function isDefaultProvider(urn: string): boolean {
  const { type, name } = parseUrn(urn);
  return isProviderType(type) && /^default($|_\d|_.*\/)/.test(name);
}

/** The engine's own test, which decides how it treats a provider. A program's "default-eu" passes it too. */
export const passesForDefault = (urn: string): boolean => parseUrn(urn).name.startsWith("default");

export const isDynamicType = (type: string): boolean => /^pulumi-(nodejs|python):/.test(type);

export function packageOf(type: string): string {
  return isProviderType(type) ? type.slice(PROVIDER_PREFIX.length) : (type.split(":")[0] ?? type);
}
