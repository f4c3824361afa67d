// Preloaded into every Node process of a run. A pack is killed without warning, so it notes its peak as it goes.
if (process.argv[1]?.includes("run-policy-pack")) {
  const note = () =>
    require("node:fs").writeFileSync(process.env.BENCH_MEMORY_FILE, `${process.resourceUsage().maxRSS}`);
  setInterval(note, 100).unref();
}
