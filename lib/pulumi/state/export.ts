// The one way in which a stack's state is read from its backend.
import type { StateFailure } from "../../model/oracle";
import { LARGE_DOCUMENT_BYTES } from "../../util/memory";
import type { RunPulumi } from "../host/child";
import { parsePrinted } from "../json-file";
import type { Parameter } from "../providers/plugin";
import { readDeployment, type Deployment } from "./deployment";
import { shareRepeatedInputs } from "./repeated-inputs";

export interface Exported extends Deployment {
  /** The extension package of each resource that has one, by URN. */
  readonly extensions: ReadonlyMap<string, Parameter>;
}

interface StoredExtensions {
  readonly deployment: {
    readonly extensions?: Readonly<Record<string, Parameter>>;
    readonly resources?: readonly { readonly urn: string; readonly extensionRef?: string }[];
  } | null;
}

/** `flags` name the stack. No secret is decrypted unless they ask for it. */
export async function exportStack(
  run: RunPulumi,
  flags: readonly string[],
): Promise<Exported | StateFailure | "not-found"> {
  const ended = await run(["stack", "export", "--non-interactive", ...flags]);
  if (typeof ended === "string") return ended;
  if (ended.code !== 0) return ended.errorOutput?.includes("no stack named") ? "not-found" : "failed";
  try {
    const document = parsePrinted(ended.output, "The export");
    const deployment = readDeployment(document);
    if (ended.output.length > LARGE_DOCUMENT_BYTES) deployment.state.resources.forEach(shareRepeatedInputs);
    return { ...deployment, extensions: extensionsIn(document as StoredExtensions) };
  } catch {
    return "unreadable";
  }
}

function extensionsIn({ deployment }: StoredExtensions): Map<string, Parameter> {
  const { extensions, resources = [] } = deployment ?? {};
  if (!extensions) return new Map();
  return new Map(
    resources.flatMap(({ urn, extensionRef = "" }) =>
      extensions[extensionRef] ? [[urn, extensions[extensionRef]]] : [],
    ),
  );
}
