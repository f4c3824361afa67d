export function cached<K, V>(cache: Map<K, V>, key: K, compute: () => V): V {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as V;
}

export function lazy<V>(compute: () => V): () => V {
  let result: { value: V } | undefined;
  return () => (result ??= { value: compute() }).value;
}

/** Starts memoised work ahead of need. Whoever needs it later meets its failure. */
export function startEarly(work: () => Promise<unknown>): void {
  work().catch(() => undefined);
}
