import { hasNamedTensors } from '../../engine/check.js';
import type { CatalogueDiff } from '../../expect/by-catalogue.js';
import { type Comparison, comparisonOf } from '../../expect/compare.js';
import { isDraftModel } from '../../expect/model-class.js';
import { unreadTensors } from '../../facts/basic.js';
import type { Checkpoint, Config, Facts } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import type { Unread } from '../../facts/unread.js';
import type { Tensors } from '../../tensors/model.js';

type OrUnread<Value> = Fact<Value | Unread | undefined>;

/** Unread where the names of the tensors are not known. */
export const comparison: OrUnread<Comparison> = async ({ facts, ask }) =>
  (await ask(comparisonOf)) ?? unreadTensors(facts);

/** Absent for a model outside the catalogue. */
export const catalogueDiff: OrUnread<CatalogueDiff> = ({ facts, ask }) =>
  facts.tensors ? ask(comparisonOf).then((found) => found?.catalogueDiff) : unreadTensors(facts);

/** The config, for a rule that also runs without one and so has no skip for it. */
export const readConfig: Fact<Config | undefined> = ({ facts }) => facts.config;

/** Another library's config does not tell which parts its model has. */
export const hasKnownLoader = (checkpoint: Checkpoint): boolean =>
  hasNamedTensors(checkpoint) && checkpoint.loader !== 'other';

/** A draft model keeps its parent's config, so it lacks most of what that declares. */
export const isDraft = ({ catalogueDiff }: Comparison, config: Config, tensors: Tensors): boolean =>
  !catalogueDiff && isDraftModel(config, tensors);

export type Compared = Pick<Facts, 'checkpoint' | 'tensors'> & {
  readonly comparison: Comparison;
  readonly config?: Config;
};
export type Group<Item> = readonly [Item, ...Item[]];
