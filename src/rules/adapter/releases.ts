// What the checks of an adapter against the releases of peft share.
import { probedReleases } from '../../data/releases.js';
import { fails } from '../../engine/check.js';
import type { Version, VersionRange } from '../../util/versions.js';
import { unsupportedByTarget } from '../config/rules.js';

export const releaseCheck = { rule: unsupportedByTarget, impacts: [fails('peft')] };

/** Earlier releases refuse a key that they do not know, and later ones ignore it. */
export const IGNORES_KEYS_SINCE = '0.14';

const releaseBefore = (version: Version): Version | undefined =>
  probedReleases('peft')[probedReleases('peft').indexOf(version) - 1];

/** Advice to stay within a range. */
export function loadWith({ since, before }: VersionRange): string {
  if (!before) return `load it with peft ${since} or newer`;
  return `load it with peft ${since ? `${since} to ${releaseBefore(before)}` : `${releaseBefore(before)} or older`}`;
}
