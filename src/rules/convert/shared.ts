// The checks of transformers whose problems a conversion for llama.cpp meets too.

import { comparisonOf } from '../../expect/compare.js';
import { isDropped, tensorFates } from '../../expect/convert/names.js';
import { vocabularyRoute } from '../../expect/convert/vocabulary.js';
import { configExists } from '../config/absent.js';
import { isMainOfTransformers } from '../config/accepted.js';
import { fileCase } from '../config/file-case.js';
import { mistypedKeys } from '../config/typos.js';
import { type Engine, each, type Meets } from '../sharing.js';
import { layerCounts } from '../tensors/layer-counts.js';
import { layerKeys } from '../tensors/layer-keys.js';
import { missingParts } from '../tensors/missing-parts.js';
import { otherArchitecture } from '../tensors/other-architecture.js';
import { shapes } from '../tensors/shapes.js';
import { usualParts } from '../tensors/usual-parts.js';
import { wrapperNames } from '../tensors/wrapper-names.js';
import { wrongPrefix } from '../tensors/wrong-prefix.js';
import { addedIds } from '../tokenizer/added-ids.js';
import { tokenizerFiles } from '../tokenizer/files.js';
import { damagedShardsCheck } from '../weights/damaged-shards.js';
import { indexContentCheck } from '../weights/index-content.js';
import { indexFileCheck } from '../weights/index-file.js';
import { tensorLocationsCheck } from '../weights/tensor-locations.js';
import { unlistedShardsCheck } from '../weights/unlisted-shards.js';
import { foundWeights } from './files.js';

/** llama.cpp is also the loader of GGUF files, which these checks are not about. */
const always: Meets =
  ({ facts: { checkpoint } }) =>
  () =>
    isMainOfTransformers(checkpoint);

/** The check of where tensors are stored states two of its problems for the converter itself. */
const readsIndex: Meets = async ({ ask }) => {
  const [isMet, { hasIndex }] = [await ask(always), await ask(foundWeights)];
  return (problem, release) =>
    isMet(problem, release) && hasIndex && !['metadata', 'unstored', 'unlisted'].includes(problem.subject);
};

const loadsTokenizer: Meets = async ({ ask }) => {
  const route = await ask(vocabularyRoute);
  return () => route === 'hash' || route === 'unpadded';
};

const convertsTensors: Meets = async ({ ask }) => {
  const isMet = await ask(always);
  return (problem, release) =>
    isMet(problem, release) && !(problem.tensors?.length && problem.tensors.every(isDropped));
};

/** Nothing in the converter notices a missing tensor: the GGUF then does not load, or looks tied. */
const missesTensors: Meets = async ({ ask, facts }) => {
  const [isMet, fateOf, comparison] = [await ask(convertsTensors), await ask(tensorFates), await ask(comparisonOf)];
  // What transformers misses may be there under a name that the converter takes, or under one of MLX's.
  const mayMap = (name: string): boolean =>
    !isDropped(name) && (facts.checkpoint.isMlx || fateOf?.(name) !== 'refused');
  const hasOtherNames = comparison?.unexpected.some(({ tensors }) => tensors.some(mayMap));
  return (problem, release) => !hasOtherNames && isMet(problem, release);
};

/** Names that transformers does not find are wrong only if the converter refuses them too. */
const refusesNames: Meets = async ({ ask }) => {
  const fateOf = await ask(tensorFates);
  return ({ tensors = [] }) => tensors.some((name) => fateOf?.(name) === 'refused');
};

export const converterSharing: Engine = {
  loader: 'llama.cpp',
  shared: new Map([
    ...each([configExists, fileCase, damagedShardsCheck], always),
    ...each([indexFileCheck, indexContentCheck, tensorLocationsCheck, unlistedShardsCheck], readsIndex),
    ...each([tokenizerFiles, addedIds], loadsTokenizer),
    ...each([wrapperNames, wrongPrefix, otherArchitecture], refusesNames),
    ...each([layerCounts, layerKeys, missingParts, usualParts], missesTensors),
    ...each([shapes, mistypedKeys], convertsTensors),
  ]),
};
