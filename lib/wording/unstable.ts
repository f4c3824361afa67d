// What to say of something that differs from run to run. A finding that blocks over the same input keeps only the
// fixes, so those must make sense without the headline.
import type { Instability } from "../model/instability";
import { ignoreChangesCode, type Language } from "./code";
import type { Fix, Message } from "./message";
import { howToSort, showDeployed, UNSTABLE_SOURCES } from "./order";
import { label, listed, names, pathText, sourceText, word } from "./text";

interface Place {
  readonly language: Language;
  readonly stack: string;
}

const CLOCKS: Record<Language, string> = {
  nodejs: "Date.now() or new Date()",
  python: "time.time() or datetime.now()",
  go: "time.Now()",
  dotnet: "DateTime.Now or DateTime.UtcNow",
  java: "Instant.now() or System.currentTimeMillis()",
  yaml: "a function that reads the clock",
};

const GUIDS: Record<Language, string> = {
  nodejs: "randomUUID()",
  python: "uuid.uuid4()",
  go: "uuid.New()",
  dotnet: "Guid.NewGuid()",
  java: "UUID.randomUUID()",
  yaml: "a function that makes a GUID",
};

function suspects({ looksLike }: Instability, language: Language): string {
  if (looksLike === "clock") return CLOCKS[language];
  if (looksLike === "guid") return `${GUIDS[language]}, or an id taken from a look-up by position`;
  return `the clock, a random value, or something made from an order that varies: ${UNSTABLE_SOURCES[language]}`;
}

function costText({ cost }: Instability, whenever: string, whom = "it"): string {
  if (cost === undefined) return "The provider could not tell what that costs.";
  return `Each run that ${whenever} will ${cost} ${whom}.`;
}

function declaredThrough({ component }: Instability): string[] {
  const position = sourceText(component?.sourcePosition);
  return component && position ? [`It is declared through the component ${word(component.name)}, at ${position}.`] : [];
}

const inputsOf = ({ paths }: Instability) => listed(paths.map(pathText));

export function unstableList(found: Instability, { language, stack }: Place): Message {
  const { resources, paths, cost, isDeployed } = found;
  const lists = inputsOf(found);
  const onceMore = cost ? `may ${cost} it` : "may change it";
  const ifDeployed: Fix[] = [
    {
      aim: "none",
      text:
        `It is deployed, so sorting ${onceMore} one last time. To avoid that, write the members out in the deployed ` +
        `order, or leave the list alone from now on: ${ignoreChangesCode(paths, language)}`,
    },
    ...paths.slice(0, 1).map((path) => showDeployed(resources[0], path, stack)),
  ];
  return {
    headline: { before: `The order of ${lists} of`, subject: resources[0], says: "changes from run to run." },
    explanation: [costText(found, "gives it another order")],
    notes: declaredThrough(found),
    fixes: [
      { aim: "none", text: `Two runs gave ${lists} in different orders. ${howToSort(language)}` },
      ...(isDeployed ? ifDeployed : []),
    ],
  };
}

export function unstableValue(found: Instability, { language }: Place): Message {
  const { resources, paths, isDeployed } = found;
  const inputs = inputsOf(found);
  return {
    headline: { before: `The value of ${inputs} of`, subject: resources[0], says: "changes from run to run." },
    explanation: [costText(found, "gives it another value")],
    notes: declaredThrough(found),
    fixes: [
      { aim: "none", text: `Two runs gave different values for ${inputs}. Look for ${suspects(found, language)}.` },
      {
        aim: "repair",
        text:
          `write out ${isDeployed ? "the deployed" : "a fixed"} value, or keep the ${isDeployed ? "deployed" : "first"} ` +
          `one with this in its options: ${ignoreChangesCode(paths, language)}`,
      },
    ],
  };
}

export function unstableContents(found: Instability, { language }: Place): Message {
  const { resources, isDeployed } = found;
  return {
    headline: `${label(resources[0])} and its siblings trade their contents from run to run: ${names(resources)}.`,
    cause: "they are named by position in a list whose order varies",
    explanation: [costText(found, "gives the list another order", "some of them")],
    notes: declaredThrough(found),
    fixes: [
      { aim: "none", text: `Two runs gave these resources each other's inputs. ${howToSort(language)}` },
      {
        aim: "repair",
        text: `name each by its content, not by its position${isDeployed ? ", with an alias for the name that it is deployed under" : ""}.`,
      },
    ],
  };
}

export function unstableNames(found: Instability, { language }: Place): Message {
  const { resources, isDeployed } = found;
  return {
    headline: `${label(resources[0])} is not in every run. These names come and go: ${names(resources)}.`,
    explanation: ["Each run creates the resources whose names are new, and deletes those whose names are gone."],
    notes: declaredThrough(found),
    fixes: [
      { aim: "none", text: `Look for ${suspects(found, language)}.` },
      { aim: "repair", text: `give each a fixed name${isDeployed ? ": the one that it is deployed under" : ""}.` },
    ],
  };
}

/** For `order`, about what costs nothing. */
export const harmless = (found: Instability): string =>
  `two runs differ in ${inputsOf(found) || "the inputs"} of ${label(found.resources[0])}, and its provider sees no change in that.`;

/** How likely it is that so many runs agree although the smallest list is unstable. */
export function chanceOfAgreeing(runs: number, language: Language): string {
  // Go starts to walk a small map at one of eight slots, and only one of those turns two keys round.
  const [what, turned] =
    language === "go" ? ["A range over a map with two keys", 1 / 8] : ["A shuffled list of two members", 1 / 2];
  const chance = turned ** runs + (1 - turned) ** runs;
  const often =
    chance > 0.1
      ? `${Math.round(chance * 100)}% of the time`
      : `about 1 time in ${Math.round(1 / chance).toLocaleString("en")}`;
  return `${runs} previews agreed. ${what} does that by chance ${often}. A higher --runs makes that rarer.`;
}
