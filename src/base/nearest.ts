import leven from 'leven';
import { maxBy } from './collections.js';

const plain = (name: string): string => name.toLowerCase().replace(/[-_. ]/g, '');

/** The known name that `name` could be a slip for, if any. Case and punctuation count for nothing. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const wanted = plain(name);
  const mostEdits = wanted.length < 5 ? 1 : 2;
  const near = known.filter(
    (other) => Math.abs(plain(other).length - wanted.length) <= mostEdits && leven(plain(other), wanted) <= mostEdits,
  );
  return maxBy(near, (other) => -leven(plain(other), wanted));
}
