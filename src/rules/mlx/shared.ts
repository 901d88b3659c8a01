// The checks of transformers whose problems mlx-lm meets too.
import type { Check } from '../../engine/check.js';
import { comparisonOf } from '../../expect/compare.js';
import { mlxKeys } from '../../expect/mlx/keys.js';
import { mlxModel } from '../../expect/mlx/model.js';
import { isTowerName } from '../../tensors/roles.js';
import { templateRendering } from '../chat/template-rendering.js';
import { templateSyntax } from '../chat/template-syntax.js';
import { turnEndToken } from '../chat/turn-end-token.js';
import { configExists } from '../config/absent.js';
import { fileCase } from '../config/file-case.js';
import { type Engine, each, type Meets } from '../sharing.js';
import { layerCounts } from '../tensors/layer-counts.js';
import { layerKeys } from '../tensors/layer-keys.js';
import { shapes } from '../tensors/shapes.js';
import { usualParts } from '../tensors/usual-parts.js';
import { addedIds } from '../tokenizer/added-ids.js';
import { tokenizerClass } from '../tokenizer/class.js';
import { tokenizerFiles } from '../tokenizer/files.js';
import { rebuiltTokenizer } from '../tokenizer/rebuilt.js';
import { damagedShardsCheck } from '../weights/damaged-shards.js';
import { noWeightsCheck } from '../weights/no-weights.js';

const always: Meets = () => () => true;

/** For a type that was not learnt. Under MLX's own names only the likeness of the layers holds, and it runs no tower. */
const whereUnlearnt =
  (goesByNames: boolean): Meets =>
  async ({ ask, facts }) => {
    const [model, keysOf, comparison] = [await ask(mlxModel), await ask(mlxKeys), await ask(comparisonOf)];
    const holds = !goesByNames || !facts.checkpoint.isMlx || comparison?.basis === 'siblings';
    return ({ about, tensors = [] }, release) =>
      holds && about !== 'unexpected' && !tensors.some(isTowerName) && !keysOf(model?.inRelease(release).learnt);
  };

export const mlxSharing: Engine = {
  loader: 'mlx-lm',
  shared: new Map<Check, Meets>([
    ...each([configExists, fileCase, damagedShardsCheck, noWeightsCheck], always),
    // It loads the tokenizer through transformers.
    ...each([tokenizerFiles, tokenizerClass, addedIds, rebuiltTokenizer], always),
    ...each([templateSyntax, templateRendering, turnEndToken], always),
    [layerCounts, whereUnlearnt(false)],
    ...each([layerKeys, usualParts, shapes], whereUnlearnt(true)),
  ]),
};
