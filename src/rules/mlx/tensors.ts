// An extra name, a missing name and another shape each stop mlx-lm.
import { type Check, defineCheck, type Rule, type Topic } from '../../engine/check.js';
import { type Keys, mlxKeys } from '../../expect/mlx/keys.js';
import { type Learnt, mlxModel } from '../../expect/mlx/model.js';
import { storedShapeOf } from '../../expect/mlx/shapes.js';
import { isNewerThanData } from '../../expect/model-class.js';
import { isWrapped } from '../../expect/wrappers.js';
import { files, headers, tensors } from '../../facts/basic.js';
import { isAbsent } from '../../facts/weight-files.js';
import type { Tensors } from '../../tensors/model.js';
import { parameterName, templateOf, tensorNames } from '../../tensors/parameters.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, shapeText } from '../../util/words.js';
import type { InRelease } from '../each-release.js';
import {
  inconsistentLayers,
  misnamedTensors,
  missingComponent,
  shapeMismatch,
  unusedTensors,
} from '../tensors/rules.js';
import { ifNamed, inMlx, isOfOtherPackage, mlxCheck } from './facts.js';
import { strays, unfound } from './files.js';
import { isUnpackedByType } from './quantization.js';

/** It comes before what transformers' checks say of the same tensors. */
const explaining = (...topics: Topic[]) => ({ stage: 'names', explains: topics.map((about) => ({ about })) }) as const;

/** All of some kind is missing, and names that it does not take are there instead. */
function isRenamed({ root, missing, extra, wanted }: Keys): boolean {
  if (!extra.length || !missing.length) return false;
  const there = new Set([...wanted.keys()].map(({ series }) => series.template));
  return root === undefined || missing.some((name) => /\d/.test(name) && !there.has(templateOf(name)));
}

/** The layers are under a training wrapper's prefix, or under none, which the probe has seen refused. */
const hasWrongPrefix = ({ root, extra }: Keys): boolean =>
  root === undefined && extra.map(parameterName).some((name) => name.startsWith('layers.') || isWrapped(name));

interface View {
  readonly rule: Rule;
  readonly what: string;
  /** mlx-vlm and the like may well take it. */
  readonly isOfMlxLmAlone?: boolean;
  readonly needs?: Check['needs'];
  problemIn(keys: Keys, type: Learnt, tensors: Tensors): InRelease | undefined;
}

const checkOf = ({ rule, what, isOfMlxLmAlone, needs, problemIn }: View) =>
  defineCheck({
    ...mlxCheck,
    rule,
    what,
    needs: { ...needs, model: mlxModel, tensors, files, keysOf: mlxKeys, isOfOtherPackage },
    optional: { strays },
    run({ checkpoint, model, tensors, files, keysOf, isOfOtherPackage, strays }) {
      if (unfound(files).length) return [];
      const hasUnread = Boolean(strays?.some(({ header }) => !header) && !files.shards.some(isAbsent));
      const outcomes = inMlx(model, function* ({ learnt }) {
        if (!learnt || isUnpackedByType(learnt, tensors)) return;
        const keys = keysOf(learnt);
        if (!keys)
          return yield { what: 'tensors', unread: 'the catalogue does not cover this config', isUnlearnt: true };
        const problem = problemIn(keys, learnt, tensors);
        // Its own code, a later transformers or an earlier mlx-lm may spell names in a way that no sample had.
        const mayBeSpelling = (checkpoint.isMlx || isNewerThanData(model.config)) && isRenamed(keys);
        const unproven =
          model.isForeign || (mayBeSpelling && !hasWrongPrefix(keys)) || (hasUnread && keys.missing.length > 0);
        if (problem) yield { ...problem, unproven };
      });
      return ifNamed(isOfOtherPackage && Boolean(isOfMlxLmAlone), outcomes);
    },
  });

const missingKeys = (rule: Rule, isInLayer: boolean) =>
  checkOf({
    rule,
    what: 'the tensors that mlx-lm needs',
    problemIn(keys) {
      const missing = isRenamed(keys) ? [] : keys.missing.filter((name) => /\.\d+\./.test(name) === isInLayer);
      if (!missing.length) return undefined;
      return {
        subject: 'mlx missing',
        message: `${count(missing.length, 'tensor is', 'tensors are')} missing: ${nameList(missing, 2)}`,
        does: 'refuses the weights',
        help: 'convert or export again from the whole model, or restore the config that was saved with these weights',
        tensors: missing,
        ...explaining('missing', 'size'),
      };
    },
  });

export const missingInLayersInMlx = missingKeys(inconsistentLayers, true);
export const missingPartsInMlx = missingKeys(missingComponent, false);

function renamingAdvice(stored: string, wanted: string): string {
  if (!stored.includes('experts')) return 'rename the tensors, since mlx-lm adds and strips no prefix';
  // transformers has no such layout. It is MLX's own for gpt-oss.
  return /\.experts\.[a-z]+_proj\./.test(wanted)
    ? 'start from the model with its experts packed in MXFP4, as it was published'
    : 'save it again with the experts in the other layout; save_original_format of transformers chooses it';
}

export const namesInMlx = checkOf({
  rule: misnamedTensors,
  what: 'the names that mlx-lm takes',
  isOfMlxLmAlone: true,
  problemIn(keys) {
    if (!isRenamed(keys)) return undefined;
    const [stored, missing] = [keys.extra.map(parameterName), keys.missing];
    return {
      subject: 'mlx names',
      message: `the checkpoint has ${nameList(stored, 1)} where mlx-lm wants ${nameList(missing, 1)}`,
      does: 'refuses the weights',
      help: renamingAdvice(stored[0] ?? '', missing[0] ?? ''),
      tensors: tensorNames(keys.extra),
      ...explaining('missing', 'unexpected'),
    };
  },
});

export const extraInMlx = checkOf({
  rule: unusedTensors,
  what: 'the tensors that mlx-lm refuses',
  isOfMlxLmAlone: true,
  problemIn(keys) {
    const isRefused = keys.extra.length > 0;
    const names = isRenamed(keys) ? [] : tensorNames(isRefused ? keys.extra : keys.misleading);
    if (!names.length) return undefined;
    return {
      subject: 'mlx unexpected',
      message: `the model has no place for ${nameList(names, 2)}`,
      effect: isRefused ? 'fails' : 'loads-wrong',
      does: isRefused ? `refuses ${agree(names.length, 'it', 'them')}` : 'converts the other weights a second time',
      help: `remove ${agree(names.length, 'it', 'them')} from the weights, or restore the config that was saved with these weights`,
      tensors: names,
      stage: 'names',
      explains: [{ about: 'unexpected' }, { about: 'mtp', tensors: names }],
    };
  },
});

export const shapesInMlx = checkOf({
  rule: shapeMismatch,
  what: 'the shapes that mlx-lm needs',
  needs: { headers },
  problemIn({ mismatched, wanted }) {
    const [first, ...others] = mismatched;
    if (!first) return undefined;
    const shape = (wanted.get(first) ?? []).map((size) => size ?? '?').join(', ');
    const likewise = others.length
      ? `, and ${count(others.length, 'other')} ${agree(others.length, 'differs', 'differ')} too`
      : '';
    return {
      subject: 'mlx shapes',
      message: `${parameterName(first)} is stored as ${shapeText(storedShapeOf(first) ?? [])}, which does not hold the [${shape}] of the config${likewise}`,
      does: 'refuses the weights',
      help: 'restore the config that was saved with these weights',
      tensors: tensorNames(mismatched),
      ...explaining('shape'),
    };
  },
});
