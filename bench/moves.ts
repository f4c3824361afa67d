// All that `replace-guard fix` does besides running Pulumi, for a refactor of 300 resources and one of 3,000.
import { reviewSaved } from "../lib/pulumi/preview/review-saved";
import { movesIn } from "../lib/review/renames/moves";
import { NO_CONTENTS, resourceKey } from "../lib/source/contents";
import { diffOf } from "../lib/source/file-edits";
import { readContents, writeContents } from "../lib/source/file-format";
import { asText } from "../lib/wording/report";
import { configOf } from "../policies";
import { planBetween, specsOf } from "../test/accuracy/pairing";
import { refactor } from "../test/accuracy/refactors";
import { median, rounded } from "./median";

/** Its services have six resources each. */
const SEED = 2;
const WHOLE = {
  stackConfig: {},
  partial: false,
  failed: false,
  mayHideDeletes: false,
  hidesAncestors: false,
  hasOwnIds: false,
};

async function millisecondsFor(count: number) {
  const { before, after } = refactor(SEED, count / 6);
  const [plan, config] = [planBetween(specsOf(before), specsOf(after)), configOf({}, {})];
  const start = performance.now();
  const findings = await reviewSaved({ ...plan, ...WHOLE }, { config, language: "nodejs" });
  asText(findings);
  const { pairs } = movesIn({ plan, findings }, { config });
  const moves = pairs.map(({ old, next }) => ({ old: resourceKey(old.urn), new: resourceKey(next.urn) }));
  const text = writeContents({ ...NO_CONTENTS, moves }, { language: "typescript" });
  diffOf([{ path: "generated.ts", after: text }], ".");
  readContents(text, "typescript");
  if (pairs.length !== count) throw new Error(`${pairs.length} moves were found, not ${count}.`);
  return performance.now() - start;
}

export async function moves(rounds: number, sizes = [300, 3000]) {
  const times = sizes.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [at, size] of sizes.entries()) times[at].push(await millisecondsFor(size));
  return sizes.map((size, at) => ({
    moves: size,
    ms: rounded(median(times[at]), 0),
    ratio: rounded(median(times[at]) / median(times[0]), 1),
  }));
}
