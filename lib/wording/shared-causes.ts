// Findings of several stacks that have one cause, as after a provider upgrade or an edit to a shared component.
import type { FindingInStack, StackResult } from "../model/fleet";
import { groupBy } from "../util/collections";
import { kindOf } from "./group";
import { wrapped } from "./name-list";
import { names, word } from "./text";

export type SharedCause = readonly [FindingInStack, ...FindingInStack[]];

export const stacksOf = (shared: SharedCause): StackResult[] => [...new Set(shared.map(({ stack }) => stack))];

/** Programs often put the stack's name into a resource's, as in `subnets-prod`. */
function withoutStackName(cause: string, { name }: StackResult): string {
  const stack = name.slice(name.lastIndexOf("/") + 1).replace(/\W/g, "\\$&");
  return cause.replace(new RegExp(`(?<=\\w[-_])${stack}\\b|\\b${stack}(?=[-_]\\w)`, "g"), "");
}

function keyOf({ stack, finding }: FindingInStack): string {
  const { cause, reason, parts, message } = finding;
  const says = parts?.aroundSubject ? [parts.aroundSubject, withoutStackName(cause ?? "", stack)] : message;
  return JSON.stringify([kindOf(finding), reason, says]);
}

/** The causes that reach more than one stack, the widest first. */
export function sharedCauses(stacks: readonly StackResult[]): SharedCause[] {
  const all = stacks.flatMap((stack) => stack.findings.map((finding) => ({ stack, finding })));
  return [...groupBy(all, keyOf).values()]
    .filter((group) => stacksOf(group).length > 1)
    .sort((a, b) => stacksOf(b).length - stacksOf(a).length);
}

/** A command in a finding must be run in its project's directory. */
export const placeOf = ({ name, directory }: StackResult): string =>
  directory === "." || name.split("/").includes(directory)
    ? word(name)
    : `${word(name)} (directory ${word(directory)})`;

/** Every stack under each type that it hits, the rarest type first. */
function reachLines(shared: SharedCause): string[] {
  const byType = [...groupBy(shared, ({ finding }) => `${finding.type ?? ""}\0${finding.parts?.loss ?? ""}`).values()];
  return byType
    .sort((a, b) => a.length - b.length)
    .flatMap((ofType) => {
      const entries = [...groupBy(ofType, ({ stack }) => stack)].map(([stack, found]) => {
        const resources = found.flatMap(({ finding: { name } }) => (name === undefined ? [] : { name }));
        return word(stack.name) + (resources.length > 0 ? ` (${names(resources)})` : "");
      });
      const { type, parts } = ofType[0].finding;
      const loss = parts?.loss && byType.length > 1 ? [`    ${parts.loss}`] : [];
      return [...wrapped(type === undefined ? "Stacks:" : `${word(type)}:`, entries), ...loss];
    });
}

/** One finding is given whole, so that its commands can be pasted. */
export function sharedCauseText(shared: SharedCause): string {
  const [{ stack, finding }] = shared;
  if (shared.every((other) => other.finding.message === finding.message && other.finding.name === undefined))
    return [finding.message, ...reachLines(shared)].join("\n");
  return [
    ...reachLines(shared),
    `For example, in ${placeOf(stack)}:`,
    finding.message.replace(/^/gm, "  "),
    "For the others' own fixes and approvals, add --stack PROJECT/STACK or --format json.",
  ].join("\n");
}
