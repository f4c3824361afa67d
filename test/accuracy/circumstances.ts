// How a generated stack's edits come to be deployed.

export interface Circumstance {
  name: string;
  /** Flags of every run. `--target` and `--exclude` get a random choice of resources. */
  flags?: string[];
  /** An earlier update, with half of the edits, failed at its end or in the middle of a replace. */
  retries?: "at its end" | "in a replace";
  /** What changes while `up` waits at its prompt. */
  atPrompt?: "program" | "state";
  /** Only the real run has the edits. They change inputs, or are of the kinds that no policy is shown. */
  differs?: "inputs" | "options";
  /** Why the pack can get no plan. */
  noPlan?: "passphrase" | "backend";
  /**
   * Every resource has the same type and the same edit, which no policy is shown. Among mixed edits one always makes a
   * preview ask for the plan, so only such a stack can tell whether a preview asks when it has to.
   */
  isUniform?: boolean;
  /** The share of clusters that have a provider of their own. */
  providerOdds?: number;
}

/** Seeds take these in turn. */
export const CIRCUMSTANCES: Circumstance[] = [
  { name: "a typed passphrase", noPlan: "passphrase" },
  { name: "plain" },
  { name: "the retry of a failed update", retries: "at its end" },
  { name: "--refresh", flags: ["--refresh"] },
  { name: "--target", flags: ["--target"] },
  { name: "--target --target-dependents", flags: ["--target", "--target-dependents"] },
  { name: "--exclude", flags: ["--exclude"] },
  { name: "--exclude --exclude-dependents", flags: ["--exclude", "--exclude-dependents"] },
  { name: "a program that is edited while up waits", atPrompt: "program" },
  { name: "the retry of a failed create", retries: "in a replace" },
  { name: "one edit that no policy is shown", isUniform: true },
  { name: "chains through a provider", providerOdds: 0.8 },
  { name: "a state that changes while up waits", atPrompt: "state" },
  { name: "inputs that differ between runs", differs: "inputs" },
  { name: "options and resources that differ between runs", differs: "options" },
  { name: "a backend that refuses a preview during an update", noPlan: "backend" },
];

export const circumstanceOf = (seed: number) => CIRCUMSTANCES[seed % CIRCUMSTANCES.length];

/** Half of the seeds, and the other half in the next round. An inline program has no prompt to type at. */
export function isInline(seed: number) {
  const { atPrompt, noPlan } = circumstanceOf(seed);
  return !atPrompt && noPlan !== "passphrase" && (seed + Math.floor(seed / CIRCUMSTANCES.length)) % 2 === 0;
}
