// The checks of peft whose problems vLLM meets too. It is more lenient about the rest, or has a check of its own.
import type { Problem } from '../../../engine/check.js';
import type { Fact } from '../../../facts/context.js';
import type { Version } from '../../../util/versions.js';
import { baseShapes } from '../../adapter/base-shapes.js';
import { emptyTensors } from '../../adapter/empty-tensors.js';
import { fields } from '../../adapter/fields.js';
import { adapterFiles } from '../../adapter/files.js';
import { integers } from '../../adapter/integers.js';
import { loraTensors } from '../../adapter/lora-tensors.js';
import { unexpectedKeys } from '../../adapter/unexpected-keys.js';
import { noWeightsCheck } from '../../weights/no-weights.js';
import { habitsOf, loraCheck } from './facts.js';

type Meets = (problem: Problem, release: Version) => boolean;

const isInPattern = ({ at }: Problem): boolean => Boolean(at && 'key' in at && at.key?.[0] === 'rank_pattern');

const where =
  (holds: Meets): Fact<Meets> =>
  ({ facts }) =>
  (problem, release) =>
    loraCheck.appliesTo(facts.checkpoint) && holds(problem, release);

export const SHARED_FOR_ADAPTERS = [
  [adapterFiles, where(() => true)],
  [noWeightsCheck, where(() => true)],
  [emptyTensors, where(() => true)],
  [fields, where(({ subject }) => subject === 'r' || subject === 'lora_alpha')],
  [integers, where((problem, release) => isInPattern(problem) && habitsOf(release).readsVariants)],
  [loraTensors, where(({ subject }) => subject === 'pairs')],
  [unexpectedKeys, where(({ subject }) => subject === 'wrapper')],
  [baseShapes, where(({ unproven }) => !unproven)],
] as const;
