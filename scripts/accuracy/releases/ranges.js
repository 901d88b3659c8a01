import { releasesOf } from '../../environments.js';

/** The releases in `5.0`, `to 4.44`, `from 4.48`, `4.47 to 4.57`, or several of these with commas. */
export function releasesIn(loader, ranges) {
  const all = releasesOf(loader);
  const indexOf = (release) => {
    if (!all.includes(release)) throw new Error(`data/manifest.json does not pin ${loader}@${release}`);
    return all.indexOf(release);
  };
  return ranges.split(', ').flatMap((range) => {
    const ends = range.match(/[\d.]+/g).map(indexOf);
    return all.slice(range.startsWith('to') ? 0 : ends[0], range.startsWith('from') ? undefined : ends.at(-1) + 1);
  });
}

/** The first and last release of each range that fails, and those just outside it. */
export function sidesOf({ fails, within }) {
  const [, loader, ranges] = /^(\S+) (.*)/.exec(fails);
  const failing = releasesIn(loader, ranges);
  const asked = within ? releasesIn(loader, within) : releasesOf(loader);
  const isIn = (i) => failing.includes(asked[i]);
  return asked.flatMap((release, i) =>
    isIn(i) === isIn(i - 1) && isIn(i) === isIn(i + 1) ? [] : { release: `${loader}@${release}`, isInRange: isIn(i) },
  );
}
