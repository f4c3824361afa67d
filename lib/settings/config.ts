import { nearMisses } from "../util/near-miss";
import type { Level } from "../model/level";
import { isObject, own } from "../properties/value";
import { quoted, word } from "../wording/text";
import { didYouMean, type Complain, type Option, type OptionsSpec } from "./fields";
import { GUARD_SETTINGS } from "./guard-settings";
import { withoutRetired } from "./retired";

/** What a policy says of its own settings. */
export interface Declaration<Options = Readonly<Record<string, unknown>>> {
  readonly name: string;
  readonly options: OptionsSpec<Options>;
}

/** One policy's config, after the engine has merged all layers. */
export interface PolicyConfig {
  readonly level: Level;
  readonly properties: Readonly<Record<string, unknown>>;
}

/** The levels and options in force. A mistake is listed, and then counts as the safe choice. */
export class Config {
  readonly mistakes: string[] = [];
  private readonly options = new Map<string, unknown>();
  /** Keys that no policy takes where they stand. */
  private readonly strays: string[] = [];

  /** `neighbours` are the other policies of a pack that these are part of. */
  constructor(
    private readonly policies: readonly Declaration[],
    private readonly given: ReadonlyMap<string, PolicyConfig>,
    neighbours: readonly string[] = [],
  ) {
    const names = policies.map(({ name }) => name);
    for (const name of given.keys()) {
      if (names.includes(name) || neighbours.includes(name)) continue;
      // In a company's pack, a name that is not like ours is not ours to judge.
      if (neighbours.length > 0 && nearMisses(name, names).length === 0) continue;
      this.mistakes.push(
        `There is no policy ${quoted(name)}. ${whereItBelongs(name, policies) ?? didYouMean(name, names)}`,
      );
      this.strays.push(name, ...Object.keys(given.get(name)?.properties ?? {}));
    }
    for (const policy of policies) this.checkKeys(policy);
    for (const policy of policies) this.options.set(policy.name, this.read(policy));
  }

  readonly levelOf = (name: string): Level => this.given.get(name)?.level ?? "disabled";

  optionsOf<Options>(policy: Declaration<Options>): Options {
    return this.options.get(policy.name) as Options;
  }

  get guardSettings() {
    return this.optionsOf(GUARD_SETTINGS);
  }

  /** Reading a stack's tags takes a run of the CLI, so it is done only for settings that need them. */
  get selectsByStackTags(): boolean {
    const values = [...this.options.values()].flatMap((options) => Object.values(options as Record<string, unknown>));
    return values.flat().some((rule) => isObject(rule) && "stackTags" in rule);
  }

  private readonly complain: Complain = (at, problem) => this.mistakes.push(`${word(at)} ${problem}`.trim());

  private propertiesOf(policy: string): PolicyConfig["properties"] {
    const properties = this.given.get(policy)?.properties ?? {};
    return policy === GUARD_SETTINGS.name ? withoutRetired(properties) : properties;
  }

  private checkKeys({ name, options }: Declaration): void {
    const known = [...Object.keys(options), "enforcementLevel"];
    for (const key of Object.keys(this.propertiesOf(name)).filter((key) => !own(options, key))) {
      const hint =
        (nearMisses(key, known).length > 0 ? undefined : whereItBelongs(key, this.policies)) ?? didYouMean(key, known);
      this.complain(name, `has the unknown key ${quoted(key)}. ${hint}`);
      this.strays.push(key);
    }
  }

  private read({ name, options }: Declaration): Record<string, unknown> {
    const properties = this.propertiesOf(name);
    const valueOf = (key: string, option: Option<unknown>) => {
      const value = own(properties, key);
      const read = value === undefined ? option.fallback : option.read(value, `${name}.${key}`, this.complain);
      // The engine fills in defaults, so a lenient value does not show that somebody chose it.
      const isInDoubt = option.safe !== option.fallback && this.strays.some((stray) => mayMean(stray, key));
      return read === undefined || isInDoubt ? option.safe : read;
    };
    return Object.fromEntries(Object.entries(options).map(([key, option]) => [key, valueOf(key, option)]));
  }
}

const mayMean = (typed: string, key: string) => typed === key || nearMisses(typed, [key]).length > 0;

function whereItBelongs(typed: string, policies: readonly Declaration[]): string | undefined {
  const owners = policies.flatMap(({ name, options }) =>
    Object.keys(options).flatMap((key) => (mayMean(typed, key) ? [{ name, key }] : [])),
  );
  const owner = owners.find(({ key }) => key === typed) ?? owners[0];
  if (!owner) return undefined;
  const subject = owner.key === typed ? "It" : `Did you mean ${quoted(owner.key)}? That`;
  return owners.filter(({ key }) => key === owner.key).length > 1
    ? `${subject} belongs under an advisory policy; to exempt a resource from the guard, use "unguard" under "guard-settings".`
    : `${subject} belongs under ${quoted(owner.name)}.`;
}
