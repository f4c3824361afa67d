const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Has `handle` hear the signals that would end this process. Gives the function that undoes it. */
export function onSignals(handle: (signal: NodeJS.Signals) => void): () => void {
  for (const signal of SIGNALS) process.on(signal, handle);
  return () => {
    for (const signal of SIGNALS) process.off(signal, handle);
  };
}

/** Keeps a signal from ending this process between two runs of Pulumi, for work that must be seen through. */
export function outlastingSignals<T>(work: () => Promise<T>): Promise<T> {
  const stopIgnoring = onSignals(() => undefined);
  return work().finally(stopIgnoring);
}
