// Reads what a CLI run left behind: the engine's events and the providers' call log.
import fs from "node:fs";

export interface Call {
  by: "engine" | "pack";
  /** A gRPC method such as `Diff`, or `Start`. */
  method: string;
  urn?: string;
  name?: string;
  id?: string;
  preview?: boolean;
  package: string;
  version: string;
  pid: number;
}

// Only newer CLIs log steps for these.
const DEFAULT_PROVIDER = /::pulumi:providers:[^:]+::default(_|$)/;

const nameOf = (urn: string) => urn.split("::").slice(3).join("::");

export function readJsonLines(file: string) {
  if (!fs.existsSync(file)) return [];
  // The last piece is empty, or a line that a killed process did not finish.
  const lines = fs.readFileSync(file, "utf8").split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

/** The engine lists `keys` only for a provider that gives no detailed diff. */
function forcingKeys({ keys, detailedDiff }: { keys?: string[]; detailedDiff?: Record<string, { diffKind: string }> }) {
  const detailed = Object.entries(detailedDiff ?? {}).filter(([, { diffKind }]) => diffKind.endsWith("-replace"));
  return keys ?? detailed.map(([path]) => path);
}

/** Sorted names of the resources for which a Delete reached the provider. */
export const destroyedIn = (calls: Call[]) =>
  calls.flatMap(({ method, name }) => (method === "Delete" && name ? name : [])).sort();

export function readCalls(file: string): Call[] {
  return readJsonLines(file).map((call) => (call.urn ? { ...call, name: nameOf(call.urn) } : call));
}

export interface Step {
  op: string;
  urn: string;
  name: string;
  keys: string[];
}

export interface PrintedFinding {
  policy: string;
  level: string;
  urn?: string;
  message: string;
}

function stepOrFinding({ resourcePreEvent, policyEvent }): (Step | PrintedFinding)[] {
  if (policyEvent) {
    const { policyName, enforcementLevel, resourceUrn, message } = policyEvent;
    const text = message.replace(/<\{%.*?%\}>/g, "").trim();
    return [{ policy: policyName, level: enforcementLevel, urn: resourceUrn, message: text }];
  }
  const step = resourcePreEvent?.metadata;
  if (!step || DEFAULT_PROVIDER.test(step.urn)) return [];
  return [{ op: step.op, urn: step.urn, name: nameOf(step.urn), keys: forcingKeys(step) }];
}

export function readEvents(file: string) {
  const timeline = readJsonLines(file).flatMap(stepOrFinding);
  const steps = timeline.filter((event) => "op" in event);
  const findings = timeline.filter((event) => "policy" in event);
  const names = (op: string) => steps.flatMap((step) => (step.op === op ? step.name : [])).sort();
  return { timeline, steps, findings, replaced: names("replace"), deleted: names("delete") };
}
