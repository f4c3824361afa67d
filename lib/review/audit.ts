// An audit knows each stack's state and the settings. It has no program and no provider, and decrypts nothing.
import { POLICIES } from "../../policies";
import { compareNames } from "../util/collections";
import { guardOverState } from "../guard/guard";
import { isComponent, SELECTOR_KEYS, selectFrom, type SelectorFields, type Tags } from "../guard/selector";
import type { Audit, AuditedResource, AuditedStack, SelectorUse, UnguardedType, UnreadStack } from "../model/audit";
import { inNameOrder, isCloudResource, type Prior } from "../model/resource";
import type { State } from "../model/state";
import { isObject } from "../properties/value";
import type { Config } from "../settings/config";
import { SharedObjects } from "./shared-objects";
import { ranked, unguardedTypesOf } from "./unguarded-types";

interface Tally {
  resources: number;
  stacks: number;
}

interface SelectorTally extends Tally {
  readonly setting: string;
  readonly rule: SelectorFields & { readonly expires?: string };
  /** `allow` and `unguard` do nothing to a component that they match. */
  readonly needsCloudResource: boolean;
  matchesComponent: boolean;
}

function count(tally: Tally, resources: number): void {
  tally.resources += resources;
  if (resources > 0) tally.stacks++;
}

const isManagedInCloud = (old: Prior) => isCloudResource(old) && !old.external;

const isSelector = (value: unknown): value is SelectorFields =>
  isObject(value) && SELECTOR_KEYS.some((key) => key in value);

/** Every selector in the settings, under whichever policy and option. */
function selectorsIn(config: Config): SelectorTally[] {
  const options = POLICIES.flatMap((policy) =>
    Object.entries(config.optionsOf(policy)).map(([key, value]) => ({ policy: policy.name, key, value })),
  );
  return options.flatMap(({ policy, key, value }) =>
    (Array.isArray(value) ? value : []).filter(isSelector).map((rule, position) => ({
      setting: `${policy}.${key}[${position}]`,
      rule,
      needsCloudResource: key === "allow" || key === "unguard",
      matchesComponent: false,
      resources: 0,
      stacks: 0,
    })),
  );
}

/** Takes in stacks one at a time, in any order, and keeps none of their states. */
export class FleetAudit {
  private readonly stacks: (AuditedStack | UnreadStack)[] = [];
  private unguardedTypes: UnguardedType[] = [];
  private readonly sharedObjects = new SharedObjects();
  private readonly selectors: SelectorTally[];

  /** `today` is the date in UTC, as YYYY-MM-DD. */
  constructor(
    private readonly config: Config,
    private readonly today: string,
  ) {
    this.selectors = selectorsIn(config);
  }

  addUnread(stack: UnreadStack): void {
    this.stacks.push(stack);
  }

  add(source: Pick<AuditedStack, "name" | "file">, state: State, stackTags?: Tags): void {
    const settings = this.config.guardSettings;
    const { isGuarded, whyGuarded } = guardOverState(state, settings, stackTags);
    const select = selectFrom([...state.resources, ...state.leftOver], stackTags);
    const allowedFor = (action: "replace" | "delete") =>
      new Set(
        settings.allow
          .filter((rule) => (rule.action ?? "replace") === action && !rule.when && !this.hasExpired(rule))
          .flatMap(select),
      );
    const allowed = { replace: allowedFor("replace"), delete: allowedFor("delete") };
    const audited = (old: Prior): AuditedResource => ({
      urn: old.urn,
      guarded: isGuarded(old),
      why: whyGuarded(old),
      protected: old.protect,
      tainted: old.taint,
      allowed: (["replace", "delete"] as const).filter((action) => allowed[action].has(old)),
    });

    const managed = state.resources.filter(isManagedInCloud);
    const guarded = inNameOrder(managed.filter(isGuarded)).map(audited);
    const waitingToBeDeleted = inNameOrder(state.leftOver.filter(isManagedInCloud)).map(audited);
    const counts = {
      resources: managed.length,
      guarded: guarded.length,
      unprotected: guarded.filter((resource) => !resource.protected).length,
      waitingToBeDeleted: waitingToBeDeleted.length,
    };
    const lacksStackTags = (this.config.selectsByStackTags && !stackTags) || undefined;
    this.stacks.push({ ...source, counts, lacksStackTags, guarded, waitingToBeDeleted });
    this.sharedObjects.add({ stack: source.name, file: source.file }, state);

    const withoutUnguard = guardOverState(state, { ...settings, unguard: [] }, stackTags);
    const unguarded = managed.filter((old) => !isGuarded(old));
    this.unguardedTypes = ranked([...this.unguardedTypes, ...unguardedTypesOf(unguarded, withoutUnguard)]);
    for (const tally of this.selectors) {
      const matched = select(tally.rule);
      count(tally, (tally.needsCloudResource ? matched.filter(isCloudResource) : matched).length);
      tally.matchesComponent ||= matched.some(isComponent);
    }
  }

  result(): Audit {
    const read = this.stacks.filter((stack) => "counts" in stack);
    const sum = (key: keyof AuditedStack["counts"]) => read.reduce((total, { counts }) => total + counts[key], 0);
    return {
      stacks: this.stacks.toSorted((a, b) => compareNames(a.name, b.name) || compareNames(a.file ?? "", b.file ?? "")),
      totals: {
        stacks: this.stacks.length,
        unread: this.stacks.length - read.length,
        resources: sum("resources"),
        guarded: sum("guarded"),
        unprotected: sum("unprotected"),
        waitingToBeDeleted: sum("waitingToBeDeleted"),
      },
      sharedObjects: this.sharedObjects.list(),
      unguardedTypes: this.unguardedTypes,
      selectors: this.selectors.map((tally) => this.useOf(tally)),
    };
  }

  private hasExpired({ expires = this.today }: { readonly expires?: string }): boolean {
    return expires < this.today;
  }

  private useOf({ setting, rule, resources, stacks, matchesComponent }: SelectorTally): SelectorUse {
    const globs = SELECTOR_KEYS.flatMap((key) => (rule[key] === undefined ? [] : [[key, rule[key]] as const]));
    const unmatched = matchesComponent ? "only-components" : "matches-nothing";
    const idle = this.hasExpired(rule) ? "expired" : resources === 0 ? unmatched : undefined;
    return { setting, selector: Object.fromEntries(globs), resources, stacks, idle };
  }
}
