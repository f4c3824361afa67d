// A plan shows neither a read's new outputs nor the program's source. It shows which inputs depend on a stack reference,
// and state holds the outputs that the reference last read. So `${network}-a` that becomes `${network}-b` is known for
// an edit, because the output is still there. Any other change to such an input may have come through the reference.
import type { StackReference } from "../model/change";
import type { Goal, Prior } from "../model/resource";
import type { State } from "../model/state";
import { parseUrn } from "../model/urn";
import { valueAt, type Path } from "../properties/path";
import { isBag, isList, own, unwrap, type Value } from "../properties/value";

const STACK_REFERENCE_TYPE = "pulumi:pulumi:StackReference";

/** A text that is shorter than four characters turns up in others by chance. */
export const isPartOf =
  (text: string) =>
  (part: string): boolean =>
    text === part || (part.length >= 4 && text.includes(part));

function textsIn(value: Value | undefined): string[] {
  const inner = unwrap(value);
  if (typeof inner === "string" || typeof inner === "number") return [String(inner)];
  return isList(inner) || isBag(inner) ? Object.values(inner).flatMap(textsIn) : [];
}

/** How much of a text in `input` the output makes up. */
function shareOf(output: Value, input: Value | undefined): "whole" | "part" | undefined {
  const [parts, texts] = [textsIn(output), textsIn(input)];
  if (parts.some((part) => texts.includes(part))) return "whole";
  return texts.some((text) => parts.some(isPartOf(text))) ? "part" : undefined;
}

/** The outputs that may have changed the input at `path`. Undefined if it shows none, being secret or computed. */
function suspectsAmong(reference: Prior | undefined, old: Prior, next: Goal, path: Path) {
  const outputs = unwrap(reference && own(reference.outputs, "outputs"));
  const read = Object.entries(isBag(outputs) ? outputs : {}).filter(([, output]) =>
    shareOf(output, own(old.inputs, String(path[0]))),
  );
  const suspects = read.flatMap(([name, output]) => {
    const [before, after] = [old, next].map(({ inputs }) => shareOf(output, valueAt(inputs, path)));
    // A list or a map may have gained a member.
    const mayHaveGrown = isList(unwrap(output)) || isBag(unwrap(output));
    return mayHaveGrown || (before && before !== after) ? [{ name, isAtPath: before !== undefined }] : [];
  });
  return read.length > 0 ? suspects : undefined;
}

/** The stack reference that a change at `path` may have come through: one that the input read before, and still reads. */
export function referenceBehind(state: State, old: Prior, next: Goal, path: Path): StackReference | undefined {
  const outcome = next.outcome ?? next.planned?.outcome;
  const [before = [], now = before] = [old, outcome].map(
    (side) => side && (own(side.propertyDependencies, String(path[0])) ?? []),
  );
  const references = before.filter((urn) => parseUrn(urn).type === STACK_REFERENCE_TYPE && now.includes(urn));
  const found = references.flatMap((urn): StackReference[] => {
    const suspects = suspectsAmong(state.get(urn), old, next, path);
    const [only, second] = suspects?.filter(({ isAtPath }) => isAtPath) ?? [];
    return suspects?.length === 0 ? [] : [{ name: parseUrn(urn).name, output: second ? undefined : only?.name }];
  });
  return found.find(({ output }) => output !== undefined) ?? found[0];
}
