// How the pack alone grows with the size of a stack.
import fs from "node:fs";
import { feedPreview, script, serveExport } from "../test/testbed/feed";
import { TestStack } from "../test/testbed/stack";
import { rounded } from "./median";

export async function packAlone() {
  const stack = await TestStack.create({ script });
  const rows = {};
  try {
    for (const accident of [undefined, "replace", "rename"]) {
      let smallMs;
      for (const count of [3000, 30_000]) {
        const exportMb = Math.round(fs.statSync(serveExport(stack, count)).size / 2 ** 20);
        const { ms, peakMb, replyBytes, findings } = await feedPreview(stack, count, accident);
        smallMs ??= ms;
        rows[`${count}: ${accident ? `${accident} all` : "no changes"}`] = {
          "export MB": exportMb,
          s: rounded(ms / 1000, 1),
          growth: rounded(ms / smallMs, 1),
          "peak MB": Math.round(peakMb),
          findings: findings.length,
          "reply kB": Math.round(replyBytes / 1024),
        };
      }
    }
  } finally {
    stack.dispose();
  }
  return rows;
}
