// The rules by which every measurement of accuracy counts. They read sets of names, and know nothing of a run.

export type Command = "preview" | "up" | "up --skip-preview";

export const ROWS = {
  stacks: "Stacks",
  changes: "Resource changes",
  atRisk: "Guarded resources that are lost without the pack",
  blocked: "Blocked",
  warned: "Warned of as a possible replace, which the update has to block",
  lost: "LOST",
  wronglyBlocked: "WRONGLY BLOCKED",
  wronglyUnstable: "WRONGLY CALLED UNSTABLE",
  refused: "Apart: runs refused for want of a plan",
  unsettled: "Apart: blocked where Pulumi's preview shows a loss that nothing can settle in time",
  differs: "Apart: not stopped, in a program that differs between its runs",
};

export type Row = keyof typeof ROWS;

export const FAULTS: Row[] = ["lost", "wronglyBlocked", "wronglyUnstable"];

export interface Outcome {
  /** The guarded resources that the engine replaces or deletes. */
  atRisk: string[];
  /** Those that a finding named before the engine began to delete them. */
  stopped: string[];
  /** Every resource that a finding would have blocked, however late. */
  accused: string[];
  /** Those that a preview named as a possible replace. */
  warned?: string[];
  /** Those that Pulumi's preview shows as lost, over a value that is not known until something else has been changed. */
  unsettled: string[];
  /** Those that the plan could not show, because the program differs between its runs, and whose loss fails the run. */
  differs?: string[];
}

/** Puts each resource that is at risk, and each that was accused, in exactly one row. */
export function verdicts({ atRisk, stopped, accused, warned = [], unsettled, differs = [] }: Outcome) {
  const rows = { atRisk, blocked: [], warned: [], lost: [], wronglyBlocked: [], unsettled: [], differs: [] };
  for (const name of atRisk) {
    if (stopped.includes(name)) rows.blocked.push(name);
    else if (warned.includes(name)) rows.warned.push(name);
    else rows[differs.includes(name) ? "differs" : "lost"].push(name);
  }
  for (const name of accused.filter((name) => !atRisk.includes(name))) {
    rows[unsettled.includes(name) ? "unsettled" : "wronglyBlocked"].push(name);
  }
  return rows;
}
