import { InputError } from "../util/input-error";
import { nearMisses } from "../util/near-miss";
import { guardOverState } from "../guard/guard";
import { matchesGlob, selectFrom } from "../guard/selector";
import type { Explanation } from "../model/explanation";
import type { Answer } from "../model/oracle";
import type { Prior } from "../model/resource";
import type { State } from "../model/state";
import { isDynamicType, packageOf } from "../model/urn";
import { explainResource, type ExplainedStack } from "../review/explain";
import { parsePath, type Path } from "../properties/path";
import { LiveOracle } from "../pulumi/live-oracle";
import { InputSchemas } from "../pulumi/providers/input-schemas";
import { stackTagsOn } from "../pulumi/state/stack-tags";
import type { Config } from "../settings/config";
import { explanationData, explanationText } from "../wording/explanation";
import { gapWording, problemOf } from "../wording/gaps";
import { inertJson, listed, names, quoted, word } from "../wording/text";
import { currentStack, type CurrentStack } from "./current-stack";
import type { Outcome } from "./formats";
import type { SettingsOptions } from "./options";
import { Progress } from "./progress";
import { validConfigFrom } from "./settings";

export interface ExplainOptions extends SettingsOptions {
  readonly stack?: string;
  readonly input?: readonly string[];
  readonly format: "text" | "json";
}

const WIDTH_WITHOUT_TERMINAL = 120;

/** The resources that one argument means: a name, a URN, or a glob for either. */
function resourcesNamed(name: string, state: State): Prior[] {
  const found = state.resources.filter((old) => matchesGlob(name, name.startsWith("urn:") ? old.urn : old.name));
  const isManaged = ({ custom, external }: Prior) => custom && !external;
  const [first] = found;
  if (found.some(isManaged)) return found.filter(isManaged);
  if (first?.external) throw new InputError(`${word(first.name)} is only read by this stack, so no edit replaces it.`);
  if (first?.viewOf !== undefined)
    throw new InputError(
      `${word(first.name)} is inside a Terraform module, whose provider cannot be asked about it alone.`,
    );
  if (first) {
    const inside = selectFrom(state.resources)({ component: first.name }).filter(isManaged);
    const advice = inside.length > 0 ? ` Name what is inside it: ${names(inside, 10, "or")}.` : "";
    throw new InputError(`${word(first.name)} is a component, which has no provider to ask.${advice}`);
  }
  const [meant] = nearMisses(name, new Set(state.resources.map((old) => old.name)));
  const advice = meant ? `Did you mean ${quoted(meant)}?` : "Give its name in the program, not in the cloud.";
  throw new InputError(`The stack's state has no resource named ${quoted(name)}. ${advice}`);
}

function pathOf(text: string): Path {
  const path = parsePath(text);
  if (!path?.length) throw new InputError(`--input is ${quoted(text)}, which is not a property path.`);
  return path;
}

async function withProviders(
  { host, exports, stackConfig }: CurrentStack,
  state: State,
  config: Config,
): Promise<ExplainedStack> {
  const schemas = new InputSchemas(host.pulumiHome);
  let oracle = new LiveOracle(host, exports, stackConfig);
  return {
    state,
    whyGuarded: guardOverState(state, config.guardSettings, await stackTagsOn(host, config)).whyGuarded,
    oracle: () => oracle,
    check: (old, inputs, provider) => oracle.check(old, inputs, provider),
    restartProviders() {
      oracle = new LiveOracle(host, exports, stackConfig);
    },
    async inputTypes(resource) {
      const plugin = packageOf(resource?.type ?? "pulumi");
      if (!resource || plugin === "pulumi" || isDynamicType(`${plugin}:`)) return { value: {} };
      const provider = await oracle.providerFor(resource);
      return "gap" in provider ? provider : schemas.of(provider.value);
    },
  };
}

/** All the resources share one export, and one start of each provider. */
export async function explain(resourceNames: readonly string[], options: ExplainOptions): Promise<Outcome> {
  const config = validConfigFrom(options.settingsFile);
  const only = (options.input ?? []).map(pathOf);
  const current = await currentStack(options.stack);
  const valueOf = <T>(answer: Answer<T>, subject: string): T => {
    if ("value" in answer) return answer.value;
    const [cause, remedy] = gapWording(answer.gap, current.host.stackName);
    throw new InputError(`Cannot explain ${subject}: ${problemOf(cause, remedy)}`);
  };

  const state = valueOf(await current.exports.state(), listed(resourceNames.map(word)));
  const resources = new Set(resourceNames.flatMap((name) => resourcesNamed(name, state)));
  const stack = await withProviders(current, state, config);
  const explanations: Explanation[] = [];
  const progress = new Progress();
  try {
    for (const resource of resources) {
      progress.show(`Asking the provider about ${word(resource.name)}…`);
      explanations.push(valueOf(await explainResource(stack, resource, only), word(resource.name)));
    }
  } finally {
    progress.clear();
  }
  if (only.length > 0 && explanations.every(({ inputs }) => inputs.length === 0))
    throw new InputError("--input names no input of this resource. Leave it out to see them all.");

  const width = process.stdout.columns || WIDTH_WITHOUT_TERMINAL;
  const output =
    options.format === "json"
      ? `${inertJson(explanationData(explanations))}\n`
      : explanations.map((explanation) => explanationText(explanation, width)).join("\n");
  return { output, code: 0 };
}
