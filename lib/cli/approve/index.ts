// `replace-guard approve`: writes the approvals that a plan needs, and removes those that are no longer of use.
import { APPROVAL_KEY, digestsIn, parseApproval, withExpiry } from "../../guard/approvals";
import { onlyComponentsMatched, selectFrom, type SelectorFields } from "../../guard/selector";
import type { ApprovalStatus } from "../../guard/waivers";
import type { Finding } from "../../model/finding";
import type { Resource } from "../../model/resource";
import type { Review } from "../../review/planned-changes";
import { date, reason as reasonField, type Field } from "../../settings/fields";
import { uniqueBy } from "../../util/collections";
import { dayOf } from "../../util/days";
import { InputError } from "../../util/input-error";
import { counted, inertJson, quoted, word } from "../../wording/text";
import { EXIT, note, type Outcome } from "../formats";
import { withoutPositionals, type Invocation } from "../invocation";
import { openStack } from "../open-stack";
import { reviewPlan, type Reviewed } from "../plan";
import { confirms } from "../prompts";
import { validConfigFrom } from "../settings";
import { readSelector } from "./selectors";
import { isInStackConfig, writeConfig } from "./write-config";

export interface ApproveOptions {
  readonly reason?: string;
  readonly expires?: string;
  readonly prune?: boolean;
  readonly destroy?: boolean;
}

type Approvable = Finding & { readonly approvalKey: string };

const NEVER = "never";

function valid(field: Field<string>, flag: string, text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  return field.read(text, flag, (at, problem) => {
    throw new InputError(`${at} ${problem}`);
  });
}

/** Refuses what is wrong with the command line, before a preview that may take minutes. */
function readRequest({ positionals }: Invocation, options: ApproveOptions) {
  const reason = valid(reasonField, "--reason", options.reason);
  const expires = options.expires === NEVER ? NEVER : valid(date, "--expires", options.expires);
  if (reason === undefined && (!options.prune || expires !== undefined || positionals.length > 0))
    throw new InputError("Say why with --reason TEXT. Only --prune on its own needs no reason.");
  if (expires !== undefined && expires !== NEVER && expires < dayOf(Date.now()))
    throw new InputError(`--expires is ${expires}, which has passed.`);
  return { reason, expires, selectors: new Map(positionals.map((text) => [text, readSelector(text)])) };
}

/** The URNs that the selectors match. One that matches nothing is a slip, and would approve less than was meant. */
function selectedUrns(selectors: ReadonlyMap<string, SelectorFields>, resources: readonly Resource[]): Set<string> {
  const select = selectFrom(resources);
  const matched = [...selectors].flatMap(([text, selector]) => {
    const [component] = onlyComponentsMatched(selector, resources);
    if (component) {
      const inside = word(`component=${component.name}`);
      throw new InputError(
        `The selector ${quoted(text)} names a component. For all that is inside it, give ${inside}.`,
      );
    }
    const found = select(selector);
    if (found.length === 0) throw new InputError(`The selector ${quoted(text)} matches nothing in this stack.`);
    return found;
  });
  return new Set(matched.map(({ urn }) => urn));
}

function describe({ name = "", type = "", approvalKey, cause, loss }: Approvable): string {
  const action = approvalKey.split("/")[1] ?? "";
  const lines = [`${action} ${word(name)} (${word(type)})${cause ? `: ${cause}` : ""}`];
  return [...lines, ...(loss ? [`  You lose: ${loss}`] : [])].map((line) => `  ${line}\n`).join("");
}

const isConfirmed = (invocation: Invocation, count: number) =>
  confirms(invocation, `Approve ${counted(count, "change")}?`, "Nothing was approved");

/** A digest that a second preview does not repeat is of a value such as the time, and no update would accept it. */
async function repeatableKeys(keys: readonly string[], previewAgain: () => Promise<Review>): Promise<string[]> {
  if (keys.flatMap(digestsIn).length === 0) return [...keys];
  const { findings } = await previewAgain();
  const repeated = new Set(findings.flatMap(({ approvalKey = "" }) => digestsIn(approvalKey)));
  return keys.map((key) =>
    digestsIn(key).reduce((rest, one) => (repeated.has(one) ? rest : rest.replace(one, "")), key),
  );
}

function lasting(keys: readonly string[]): string {
  const day = parseApproval(keys[0] ?? "")?.expires;
  return day === undefined ? "with no last day" : `until ${day}`;
}

const WHY_PRUNED: Record<Exclude<ApprovalStatus["status"], "used">, string> = {
  spent: "spent",
  expired: "expired",
  idle: "covers nothing",
  live: "this plan does not use it",
};

/** The config keys to remove, and the lines that say so. */
function pruning({ approvals, isCutShort }: Reviewed, canRemove: (key: string) => boolean) {
  if (isCutShort && approvals.some(({ status }) => status === "live"))
    throw new InputError(
      "Nothing was changed. Pulumi ended the plan at a protected resource, so it does not show which approvals are unused.",
    );
  const unused = approvals.flatMap(({ approval, status }) =>
    approval.place === "stack" && status !== "used" ? [{ key: APPROVAL_KEY + approval.key, status }] : [],
  );
  const lines = unused.map(({ key, status }) =>
    canRemove(key)
      ? `Removed ${key}: ${WHY_PRUNED[status]}.`
      : `Remove ${key} from Pulumi.yaml or the ESC environment that sets it: ${WHY_PRUNED[status]}.`,
  );
  const remove = unused.map(({ key }) => key).filter(canRemove);
  return { remove, report: [...lines, `Pruned ${counted(remove.length, "approval")}.`] };
}

export async function approve(invocation: Invocation, options: ApproveOptions): Promise<Outcome> {
  const { reason, expires, selectors } = readRequest(invocation, options);
  const config = validConfigFrom(invocation.settingsFile);
  const deployed = await openStack(invocation);
  const operation = options.destroy ? "destroy" : "update";
  const review = () => reviewPlan(operation, withoutPositionals(invocation), deployed, { config });
  const reviewed = await review();

  const selected = selectedUrns(selectors, [...deployed.state.resources, ...reviewed.goals]);
  const isChosen = (finding: Finding): finding is Approvable =>
    finding.approvalKey !== undefined && (selectors.size === 0 || selected.has(finding.urn ?? ""));
  const blocking = reason === undefined ? [] : reviewed.findings.filter(({ level }) => level === "mandatory");
  const chosen = uniqueBy(blocking.filter(isChosen), ({ approvalKey }) => approvalKey);
  const printed = chosen.map(({ approvalKey }) => approvalKey);
  const keys = (await repeatableKeys(printed, review)).map((key) =>
    expires === undefined ? key : withExpiry(key, expires === NEVER ? undefined : expires),
  );

  const { remove, report } = options.prune
    ? pruning(reviewed, isInStackConfig(invocation, deployed))
    : { remove: [], report: [] as string[] };
  const set = new Map<string, string>();
  if (keys.length > 0) {
    process.stdout.write(`Blocked in ${word(deployed.name)}:\n${chosen.map(describe).join("")}\n`);
    if (!config.guardSettings.allowStackApprovals) {
      report.push(`A stack's config may not approve. Have these added to "approvals" in the pack's guard-settings:`);
      report.push(inertJson(Object.fromEntries(keys.map((key) => [key, reason]))));
    } else if (await isConfirmed(invocation, keys.length)) {
      for (const key of keys) set.set(APPROVAL_KEY + key, reason ?? "");
      report.push(
        `Approved ${counted(keys.length, "change")}, ${lasting(keys)}. Commit the stack's config file, to have it reviewed.`,
      );
    } else return { output: "Nothing was approved.\n", code: EXIT.blocked };
  } else if (reason !== undefined) {
    report.push(selectors.size > 0 ? "Nothing that the selectors match is blocked." : "There is nothing to approve.");
  }

  if (set.size + remove.length > 0) await writeConfig(invocation, deployed, { set, remove });
  const others = blocking.filter((finding) => !isChosen(finding)).length;
  if (others > 0) note(`the plan is still blocked by ${counted(others, "other finding")}.`);
  return { output: report.map((line) => `${line}\n`).join(""), code: EXIT.clean };
}
