/** Work on a name may take the square of its words, and no real name has more. */
const MAX_WORDS = 16;

/** `appJobs-dlq2` is app, jobs, dlq and 2. */
export const wordsIn = (name: string, most = MAX_WORDS): string[] =>
  (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{L}+|\p{N}+/gu) ?? [])
    .slice(-most)
    .map((found) => found.toLowerCase());
