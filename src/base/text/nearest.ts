import { distance } from "fastest-levenshtein";

const MAX_COMPARED_LENGTH = 200;
const COMPARISON_BUDGET = 200_000;

const letters = (text: string) => text.toLowerCase().replace(/[\s_-]/g, "");
const sorted = (text: string) => Array.from(text).sort().join("");

/** Typing mistakes between two words. Case and separators do not count, and a swap of two letters counts as one. */
export function typos(left: string, right: string): number {
  if (Math.max(left.length, right.length) > MAX_COMPARED_LENGTH) return Infinity;
  const [a, b] = [letters(left), letters(right)];
  const edits = distance(a, b);
  return edits === 2 && sorted(a) === sorted(b) ? 1 : edits;
}

/** The candidate that `word` was most likely meant to be, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let fewest = Infinity;
  for (const candidate of candidates) {
    const mistakes = typos(word, candidate);
    const shortened = word.length > 3 && candidate.startsWith(word);
    if (mistakes < fewest && (shortened || mistakes <= Math.max(1, word.length / 3, candidate.length / 3))) {
      [best, fewest] = [candidate, mistakes];
    }
  }
  return best;
}

/**
 * Like `nearest`, for many names against one list. It also suggests `github_repo` for `github`. After a fixed
 * number of comparisons it stops suggesting, so that the cost stays linear.
 */
export function suggester(candidates: readonly string[]): (name: string) => string | undefined {
  let budget = COMPARISON_BUDGET;
  const begins = (long: string, short: string) =>
    long.startsWith(short) && /[_-]/.test(long.charAt(short.length));
  return (name) => {
    if ((budget -= candidates.length) < 0) return undefined;
    return (
      nearest(name, candidates) ?? candidates.find((other) => begins(name, other) || begins(other, name))
    );
  };
}

export function didYouMean(suggestion: string | undefined): string | undefined {
  return suggestion === undefined ? undefined : `did you mean ${JSON.stringify(suggestion)}?`;
}
