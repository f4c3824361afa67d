import { topicOf, type Instability } from "../model/instability";
import type { Plan } from "../model/plan";
import { aboutProperties, type PolicyContext, type Report } from "./policy";

/** The reports of these kinds of instability, for the two policies that share them. What costs nothing has none. */
export async function reportsOfUnstable<Id extends string>(
  plan: Plan,
  { isSavedPreview }: PolicyContext,
  ids: Partial<Record<Instability["kind"], Id>>,
): Promise<Report<Record<Id, Instability>>[]> {
  return (await plan.instabilities()).flatMap((found) => {
    const { kind, resources, paths, cost } = found;
    const id = ids[kind];
    if (id === undefined || cost === "same") return [];
    // With no word from the provider it may cost nothing, which is no ground to stop a deployment.
    const isInDoubt = cost === undefined && kind !== "names" && !isSavedPreview;
    return {
      id,
      data: found,
      subject: resources[0],
      paths,
      about: kind === "contents" ? resources.map(({ urn }) => urn) : aboutProperties(resources[0], paths),
      key: topicOf(found),
      atMost: found.onlyWarns || isInDoubt ? "advisory" : undefined,
      isLint: true,
    };
  });
}
