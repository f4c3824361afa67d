import { POLICIES } from "../../policies";
import { nearMisses } from "../near-miss";
import type { Level, Policy } from "../policy";
import { own } from "../properties/value";
import { quoted, word } from "../wording/text";
import { didYouMean, type Complain, type Option } from "./fields";

/** One policy's config, after the engine has merged all layers. */
export interface PolicyConfig {
  readonly level: Level;
  readonly properties: Readonly<Record<string, unknown>>;
}

/** The levels and options in force. A mistake is listed, and then counts as the safe choice. */
export class Config {
  readonly mistakes: string[] = [];
  private readonly options = new Map<string, unknown>();

  /** `neighbours` are the other policies of a pack that these are part of. */
  constructor(
    private readonly given: ReadonlyMap<string, PolicyConfig>,
    neighbours: readonly string[] = [],
  ) {
    const names = POLICIES.map(({ name }) => name);
    for (const name of given.keys()) {
      if (names.includes(name) || neighbours.includes(name)) continue;
      // In a company's pack, a name that is not like ours is not ours to judge.
      if (neighbours.length > 0 && nearMisses(name, names).length === 0) continue;
      this.mistakes.push(`There is no policy ${quoted(name)}. ${whereItBelongs(name) ?? didYouMean(name, names)}`);
    }
    for (const policy of POLICIES) this.options.set(policy.name, this.read(policy));
  }

  readonly levelOf = (name: string): Level => this.given.get(name)?.level ?? "disabled";

  optionsOf<Options>(policy: Policy<Options>): Options {
    return this.options.get(policy.name) as Options;
  }

  private read({ name, options }: Policy): Record<string, unknown> {
    const properties = this.given.get(name)?.properties ?? {};
    const complain: Complain = (at, problem) => this.mistakes.push(`${word(at)} ${problem}`.trim());
    const doubtful = new Set<string>();
    for (const key of Object.keys(properties).filter((key) => !own(options, key))) {
      const known = [...Object.keys(options), "enforcementLevel"];
      const [meant] = nearMisses(key, known);
      if (meant) doubtful.add(meant);
      complain(name, `has the unknown key ${quoted(key)}. ${whereItBelongs(key) ?? didYouMean(key, known)}`);
    }
    const valueOf = (key: string, option: Option<unknown>) => {
      const value = own(properties, key);
      if (value === undefined) return doubtful.has(key) ? option.safe : option.fallback;
      return option.read(value, `${name}.${key}`, complain) ?? option.safe;
    };
    return Object.fromEntries(Object.entries(options).map(([key, option]) => [key, valueOf(key, option)]));
  }
}

function whereItBelongs(key: string): string | undefined {
  const owners = POLICIES.filter(({ options }) => own(options, key)).map(({ name }) => quoted(name));
  if (owners.length > 1)
    return 'It belongs under an advisory policy; to exempt a resource from the guard, use "unguard" under "guard-settings".';
  return owners.map((owner) => `It belongs under ${owner}.`)[0];
}
