import type { Language } from "./code";

/** Where an unstable order usually comes from. */
export const UNSTABLE_SOURCES: Record<Language, string> = {
  nodejs: "a list filled by promises or applies as they finish, or the result of a look-up",
  python: "iteration over a set, a directory listing or the result of a look-up",
  go: "range over a map, or results gathered from goroutines",
  dotnet: "a HashSet, a Dictionary or an ImmutableDictionary, or parallel LINQ",
  java: "a HashSet or a HashMap, Set.of or Map.of, or a parallel stream",
  yaml: "the result of a look-up with fn::invoke",
};
