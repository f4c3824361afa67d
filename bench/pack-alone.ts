// How the pack alone grows with the size of a stack.
import fs from "node:fs";
import { MAX_STATE_MB } from "../lib/model/oracle";
import { feedPreview, script, serveExport } from "../test/testbed/feed";
import { TestStack } from "../test/testbed/stack";
import { rounded } from "./median";

export async function packAlone() {
  const stack = await TestStack.create({ script });
  const rows = {};
  async function measure(title, exportFile, count, accident?) {
    const { ms, peakMb, replyBytes, findings } = await feedPreview(stack, count, accident);
    return (rows[title] = {
      "export MB": Math.round(fs.statSync(exportFile).size / 2 ** 20),
      s: rounded(ms / 1000, 1),
      "peak MB": Math.round(peakMb),
      findings: findings.length,
      "reply kB": Math.round(replyBytes / 1024),
    });
  }
  try {
    for (const accident of [undefined, "replace", "rename"]) {
      const sized = (count) =>
        measure(`${count}: ${accident ? `${accident} all` : "no changes"}`, serveExport(stack, count), count, accident);
      const [small, large] = [await sized(3000), await sized(30_000)];
      Object.assign(large, { growth: rounded(large.s / small.s, 1) });
    }
    await measure("90000: no changes", serveExport(stack, 90_000), 90_000);
    const oversized = serveExport(stack, 10);
    fs.truncateSync(oversized, (MAX_STATE_MB + 1) * 2 ** 20);
    await measure("past the limit", oversized, 10);
  } finally {
    stack.dispose();
  }
  return rows;
}
