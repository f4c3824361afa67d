import { APPROVAL_FORM } from "../guard/approvals";
import type { AllowRule } from "../guard/waivers";
import { date, flag, listOf, mapOf, objectOf, oneOf, option, path, reason } from "./fields";
import { checkSelects, selectorFields, selectors } from "./selectors";

const allowRule = objectOf<AllowRule>(
  { ...selectorFields, action: oneOf(["replace", "delete"]), when: listOf(path), reason, expires: date },
  ["reason"],
  (rule) =>
    checkSelects(rule) ??
    (rule.when?.length === 0 ? 'has an empty "when", which no replace can meet.' : undefined) ??
    (rule.when && rule.action === "delete" ? 'has "when", which only a replace can meet.' : undefined),
);

const approvals = mapOf(
  {
    pattern: APPROVAL_FORM,
    problem: 'which is no approval id. Copy what follows "approve-" in a finding.',
  },
  reason,
);

/** The settings that all policies share. Pulumi has no place for those, so they travel as one policy's options. */
export const GUARD_SETTINGS = {
  name: "guard-settings",
  options: {
    guard: option("Resources to guard besides the built-in types: type globs, or objects of globs.", selectors, []),
    unguard: option("Resources not to guard, unless they have protect.", selectors, []),
    allow: option("Standing rules that let a replace or a delete through.", listOf(allowRule), []),
    approvals: option("Approval keys from findings, each with its reason.", approvals, {}),
    askEngine: option(
      "Set it to never if the program cannot be previewed. A delete is then seen only once an update has done it.",
      oneOf(["always", "never"]),
      "always",
    ),
    allowStackApprovals: option("Whether a stack's own config may approve a change.", flag, true, false),
    allowOverride: option("Whether REPLACE_GUARD_OVERRIDE may switch blocking off for one run.", flag, true, false),
  },
};
