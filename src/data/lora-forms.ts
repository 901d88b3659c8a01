import type { VersionRange } from '../util/versions.js';
import { type Group, outside } from './releases.js';
import { readData } from './store.js';

export type Fate = 'loads' | 'drops' | 'refuses';

/** The releases of diffusers in which a form of names, such as `kohya-unet/loha`, meets a fate. */
export function releasesOfFate(form: string, fate: Fate): VersionRange[] {
  const groups = readData<Record<Fate, readonly Group[]>>('tables/diffusers/lora-forms.json')[fate];
  const group = groups.find(({ names }) => names.includes(form));
  if (!group) return [];
  const gaps = outside(group);
  const starts = [...(group.since ? [] : [undefined]), ...gaps.flatMap(({ before }) => before ?? [])];
  const ends = gaps.flatMap(({ since }) => since ?? []);
  return starts.map((since, i) => ({ ...(since && { since }), ...(ends[i] && { before: ends[i] }) }));
}
