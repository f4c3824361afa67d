/** A process that this one runs under. */
export interface Ancestor {
  readonly pid: number;
  /** The path or name of its program. */
  readonly executable: string;
  /** Good enough to tell what the process is. Some systems give the exact arguments only in its details. */
  readonly args: readonly string[];
  readonly startTime: string;
}

/** What a system may or may not tell of a process. */
export interface ProcessDetails {
  readonly executable?: string;
  readonly cwd?: string;
  readonly args?: readonly string[];
  /** The variables that it started with. */
  readonly env?: NodeJS.ProcessEnv;
}

/** One system's way to look at other processes. */
export interface ProcessTable {
  /** The process `first` and its ancestors, the nearest first. Throws on reaching one that the system hides. */
  ancestors(first: number): Iterable<Ancestor>;
  details(ancestor: Ancestor): ProcessDetails;
}

/** Undefined where the system refuses. */
export function ifAllowed<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** Reads `NAME=value` entries, up to the empty one that ends them. */
export function environmentFrom(entries: readonly string[]): NodeJS.ProcessEnv {
  const end = entries.indexOf("");
  return Object.fromEntries(
    entries.slice(0, end < 0 ? undefined : end).flatMap((entry) => {
      const [, name, value] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
      return name === undefined ? [] : [[name, value]];
    }),
  );
}
