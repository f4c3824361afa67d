// Some providers see no replace in config that is unknown, and Pulumi then plans only an update of their resources. But a
// kubeconfig that comes from a new cluster is sure to change, and the update would stop halfway. So such a provider is
// asked what another value would do.
import type { Cause, Replace } from "../model/change";
import type { Goal } from "../model/resource";
import { withValueAt } from "../properties/leaves";
import { overlaps, valueAt } from "../properties/path";
import { unwrap } from "../properties/value";
import { inputEdits } from "./causes";
import type { Changes } from "./changes";
import { askProvider, reveal } from "./provider-step";
import { replaceOf, traceUpstream } from "./upstream";

export async function comingProviderReplace(changes: Changes, provider: Goal): Promise<Replace | undefined> {
  const { state, oracle } = changes.facts;
  const stored = state.get(provider.urn);
  if (!stored) return undefined;
  const unknown = inputEdits(stored, provider).filter(({ kind }) => kind === "unknown");
  const traced = await Promise.all(
    unknown.map(({ path }) => traceUpstream(changes, stored, provider, { kind: "input", path, edit: "unknown" })),
  );
  const causes = traced.filter(
    (cause): cause is Extract<Cause, { kind: "upstream" }> => replaceOf(stored, provider, [cause]).sure,
  );
  const old = causes.length > 0 ? await reveal(oracle, stored) : undefined;
  if (!old || "gap" in old) return undefined;

  const inputs = causes.reduce((config, { path }) => {
    const value = unwrap(valueAt(config, path));
    return typeof value === "string" ? withValueAt(config, path, `${value}-new`) : config;
  }, old.value.inputs);
  const answer = await askProvider(oracle, old.value, { ...provider, inputs }, old.value);
  const forcing = "value" in answer ? answer.value.forcing : [];
  const forced = causes.filter((cause) => forcing.some((path) => overlaps(path, cause.path)));
  return forced.length > 0 ? replaceOf(stored, provider, forced) : undefined;
}
