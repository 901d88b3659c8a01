import leven from 'leven';
import { maxBy } from './collections.js';
import { squeezed } from './words.js';

/** The known name that `name` could be a typo for, if any. Case and punctuation count for nothing. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const wanted = squeezed(name);
  const maxEdits = wanted.length < 5 ? 1 : 2;
  const near = known.filter(
    (other) =>
      Math.abs(squeezed(other).length - wanted.length) <= maxEdits && leven(squeezed(other), wanted) <= maxEdits,
  );
  return maxBy(near, (other) => -leven(squeezed(other), wanted));
}

/** As `nearest`, unless another name is as near. */
export function soleNearest(name: string, known: readonly string[]): string | undefined {
  const meant = nearest(name, known);
  return meant === nearest(name, known.toReversed()) ? meant : undefined;
}

/** The known name from which a text differs only in case, spaces or punctuation. */
export function mistypedFrom(text: string, known: readonly string[]): string | undefined {
  // A text that was pasted may have wide or invisible characters.
  const letters = squeezed(text.normalize('NFKC').replace(/\W/g, ''));
  return known.includes(text) ? undefined : known.find((name) => squeezed(name) === letters);
}
