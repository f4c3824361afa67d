export const DAY_MS = 24 * 60 * 60 * 1000;

/** The day in UTC, as YYYY-MM-DD. */
export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
