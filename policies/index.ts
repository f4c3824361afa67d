import type { Policy } from "../lib/findings/policy";
import { Config } from "../lib/settings/config";
import { mergeLayers } from "../lib/settings/layers";
import { dynamicOutputsCoverInputs } from "./dynamic-outputs-cover-inputs";
import { guardSettings } from "./guard-settings";
import { noCosmeticReplace } from "./no-cosmetic-replace";
import { noDeadIgnoreChanges } from "./no-dead-ignore-changes";
import { noDuplicateResource } from "./no-duplicate-resource";
import { noGuardedDelete } from "./no-guarded-delete/index";
import { noGuardedReplace } from "./no-guarded-replace";
import { noPerpetualDiff } from "./no-perpetual-diff";
import { noUnverifiedChange } from "./no-unverified-change";
import { noWeakenedProtection } from "./no-weakened-protection";
import { possibleReplace } from "./possible-replace";
import { renameNeedsAlias } from "./rename-needs-alias";
import { requireProtect } from "./require-protect";
import { riskyReplace } from "./risky-replace";
import { stableListOrder } from "./stable-list-order";

/** Where two findings have one cause, the earlier policy's stands. The last reports the approvals left unused. */
export const POLICIES: readonly Policy[] = [
  noGuardedReplace,
  noGuardedDelete,
  noUnverifiedChange,
  possibleReplace,
  renameNeedsAlias,
  noDuplicateResource,
  stableListOrder,
  dynamicOutputsCoverInputs,
  noCosmeticReplace,
  noPerpetualDiff,
  noDeadIgnoreChanges,
  riskyReplace,
  noWeakenedProtection,
  requireProtect,
  guardSettings,
];

/** The settings that these policy configs add up to, later over earlier. */
export const configOf = (...layers: readonly unknown[]): Config =>
  new Config(POLICIES, mergeLayers(POLICIES, ...layers));
