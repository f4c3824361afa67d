// What a dead ignoreChanges entry costs on the real AWS provider, once its schema is cached.
import assert from "node:assert/strict";
import { aws, awsProvider } from "../test/providers/support/aws";
import { assertPassed } from "../test/testbed/expect";
import { startMoto } from "../test/testbed/real/moto";
import { Servers } from "../test/testbed/real/server";
import { realStack } from "../test/testbed/real/stack";
import { median, rounded } from "./median";

export async function cachedSchema(rounds) {
  const [servers, stack] = [new Servers(), await realStack("terraform-provider")];
  try {
    const provider = awsProvider(await startMoto(servers));
    const preview = async (ignoreChanges) => {
      const run = await stack.program([provider, aws("CloudwatchLogGroup")("audit", {}, { ignoreChanges })]).preview();
      assertPassed(run);
      assert.equal(run.findings.length, ignoreChanges.length);
      return run.ms / 1000;
    };
    const first = await preview(["retention_in_days"]);
    const pairs = [];
    for (let round = 0; round < rounds; round++) pairs.push([await preview([]), await preview(["retention_in_days"])]);
    const added = pairs.map(([without, withEntry]) => withEntry - without);
    return [
      {
        "first run s": rounded(first),
        "no entry s": rounded(median(pairs.map(([without]) => without))),
        "added s": rounded(median(added)),
        range: `${rounded(Math.min(...added))} to ${rounded(Math.max(...added))}`,
      },
    ];
  } finally {
    stack.dispose();
    await servers.stop();
  }
}
