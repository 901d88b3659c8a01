// What the checks of pipelines and embedders for unsupported-by-target share.
import { type LoaderId, newestRelease } from '../../data/releases.js';
import type { Impact } from '../../engine/problem.js';
import type { VersionRange } from '../../util/versions.js';
import { unsupportedByTarget } from '../config/rules.js';

/** Such a check runs only for a release before the newest. The getter puts off reading the data. */
export const olderCheckOf = (loader: LoaderId) => ({
  rule: unsupportedByTarget,
  impacts: [
    {
      loader,
      effect: 'fails',
      get before() {
        return newestRelease(loader);
      },
    } satisfies Impact,
  ],
});

/** Advice for what only the releases of a range can load. */
export const requireAdvice = (loader: LoaderId, { since, before }: VersionRange): string =>
  `require ${loader}${[since && `>=${since}`, before && `<${before}`].filter(Boolean).join(',')}`;
