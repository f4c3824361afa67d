export const LEVELS = ["disabled", "advisory", "mandatory"] as const;
export type Level = (typeof LEVELS)[number];

export const mildest = (a: Level, b: Level): Level => (LEVELS.indexOf(a) <= LEVELS.indexOf(b) ? a : b);
