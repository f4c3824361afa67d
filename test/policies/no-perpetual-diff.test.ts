import { invalid, valid } from "./findings";

const type = "acme:index:Pool";
const pool = (inputs, more = {}) => ({ type, name: "pool", inputs, ...more });
const stored = (more = {}) => [pool({ enabled: true }, { outputs: { enabled: false }, ...more })];

describe("no-perpetual-diff, on a value that the cloud rewrites", () => {
  invalid({
    "names the property and the entry that ends it, where the cloud stores false for true": {
      before: stored(),
      after: [pool({ enabled: true })],
      mode: "update",
      found: ["no-perpetual-diff/cloud-rewrites pool"],
      says: ["enabled is unchanged in the program", 'ignoreChanges: ["enabled"]'],
      omits: [/true|false/],
    },
    "finds it in a preview that shows the program's value as an output": {
      before: stored(),
      after: [pool({ enabled: true }, { outputs: { enabled: true } })],
      found: ["no-perpetual-diff/cloud-rewrites pool"],
    },
    "leaves a replace to the policy that reports it already": {
      before: stored(),
      after: [pool({ enabled: true })],
      replaceOn: { [type]: ["enabled"] },
      mode: "update",
      found: ["no-cosmetic-replace/unchanged pool"],
    },
  });

  valid({
    "the entry is there": {
      before: stored(),
      after: [pool({ enabled: true }, { ignoreChanges: ["enabled"] })],
      mode: "update",
    },
    "the program has the cloud's value": { before: stored(), after: [pool({ enabled: false })], mode: "update" },
    "an edit needs the update anyway": { before: stored(), after: [pool({ enabled: true, size: 2 })], mode: "update" },
  });
});
