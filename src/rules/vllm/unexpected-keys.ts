import { defineCheck } from '../../engine/check.js';
import { settingsBehind } from '../../expect/field-changes.js';
import type { Stored } from '../../expect/match.js';
import { type Keys, type UnexpectedKey, vllmKeys } from '../../expect/vllm/keys.js';
import { type Served, served } from '../../expect/vllm/served.js';
import { config, tensors } from '../../facts/basic.js';
import { type Config, sectionsOf } from '../../formats/config.js';
import { wholeParts } from '../../tensors/compare-names.js';
import type { Tensors } from '../../tensors/model.js';
import { tensorNames } from '../../tensors/parameters.js';
import { groupBy, maxBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree } from '../../util/words.js';
import { type InRelease, inEachRelease } from '../each-release.js';
import { unusedTensors } from '../tensors/rules.js';
import { readsCheckpoint, vllmCheck } from './facts.js';

export const namesIn = (stored: readonly Stored[]): string[] =>
  stored.flatMap(({ parameters }) => tensorNames(parameters));

/** Whole modules by their own names. */
function partsText(names: readonly string[], { byName }: Tensors): string {
  const named = new Set(names);
  return nameList(
    wholeParts(
      names,
      [...byName.keys()].filter((name) => !named.has(name)),
    ),
    2,
  );
}

/** Before `unused-tensors` of transformers, which says less of the same tensors. */
const UNEXPECTED = { stage: 'shapes', about: 'unexpected' } as const;

const OWN_ADVICE: readonly UnexpectedKey['kind'][] = ['spelling', 'next-layer', 'cache-scale', 'mtp'];

const isBare = ({ match }: Keys): boolean =>
  match.placements.every(({ destination }) => destination.prefix === 'added');

function adviceFor(kind: UnexpectedKey['kind'], keys: Keys, names: readonly string[]): string {
  const it = agree(names.length, 'it', 'them');
  if (kind === 'cache-scale') return `restore the quantization_config that declares a quantized cache, or remove ${it}`;
  if (kind !== 'spelling') return `remove ${it} from the weights, or name the class that has ${it} in architectures`;
  const { placements, expectation } = keys.match;
  const named = new Set(names);
  const refused = placements.filter(({ stored }) => named.has(stored.name));
  if (refused.some(({ destination }) => destination.prefix === 'added'))
    return `put "${expectation.prefix}" before the names, as save_pretrained() of the whole model does`;
  if (refused.some(({ destination }) => destination.prefix === 'stripped'))
    return `take the first "${expectation.prefix}" off the names`;
  if (names.some((name) => /^(model\.)?vision_(tower|model)\.(?!vision_model)/.test(name)))
    return 'put "vision_model." after the name of the tower, as in the published checkpoints of this family';
  return 'store the tensors under the names of the published checkpoints of this family, which save_pretrained() writes unless save_original_format is false';
}

/** The count is the likelier mistake, so this goes before what transformers says of the same layers. */
function beyondDepth(refused: readonly UnexpectedKey[], config: Config): Partial<InRelease> {
  const blocks = refused.flatMap(({ beyond }) => beyond ?? []);
  const last = maxBy(blocks, ({ number }) => number);
  const [counter] = last ? settingsBehind(last.loop.count) : [];
  const correct =
    last && counter ? `set ${counter.key.join('.')} to ${last.number + 1}` : 'correct the number of layers';
  return {
    stage: 'names',
    help: `${correct} or, for multi-token-prediction layers, restore num_nextn_predict_layers; or remove the tensors`,
    at: counter && { file: config.path, key: counter.key },
    explains: [
      { about: 'unexpected', tensors: refused.flatMap(({ stored }) => /^.*?\.\d+(?=\.)/.exec(stored.name) ?? []) },
    ],
  };
}

function* refusals({ architecture }: Served, keys: Keys, config: Config, tensors: Tensors): Iterable<InRelease> {
  const at = { file: config.path, key: ['architectures'] };
  const subjectOf = ({ kind }: UnexpectedKey) =>
    OWN_ADVICE.includes(kind) ? kind : kind === 'nextn' ? 'next-layer' : 'top';
  for (const [kind, refused] of groupBy(keys.refused, subjectOf)) {
    const names = namesIn(refused.map(({ stored }) => stored));
    const problem = {
      ...UNEXPECTED,
      subject: `vllm ${kind}`,
      unproven: !keys.isSure && kind !== 'spelling',
      message: `${architecture} of vLLM has no place for ${partsText(names, tensors)}`,
      does: 'stops with "There is no module or parameter named" or a KeyError',
      help: adviceFor(kind, keys, names),
      tensors: names,
    };
    if (keys.isOtherFamily) yield { ...problem, ...otherFamily(architecture, config), at };
    else if (kind === 'spelling' && architecture.endsWith('Model') && isBare(keys))
      yield {
        ...problem,
        effect: 'some-uses',
        message: `${architecture} is a base model with no modules.json`,
        does: 'takes it for a generator and stops',
        help: 'serve it with --runner pooling',
        at,
      };
    else if (kind === 'next-layer') yield { ...problem, ...beyondDepth(refused, config) };
    else if (kind === 'mtp') yield { ...problem, stage: 'names', explains: [{ about: 'mtp', tensors: names }] };
    else yield problem;
  }
}

const otherFamily = (architecture: string, config: Config) => ({
  help: `vLLM goes by architectures: put the class of model_type ${JSON.stringify(config.value.model_type)} in the place of ${architecture}`,
});

function* losses({ architecture }: Served, keys: Keys, config: Config, tensors: Tensors): Iterable<InRelease> {
  const { dropped, match, isOtherFamily, isSure } = keys;
  const place = isOtherFamily && {
    ...otherFamily(architecture, config),
    at: { file: config.path, key: ['architectures'] },
  };
  if (dropped.length) {
    const names = namesIn(dropped);
    // Some of its classes read switches that transformers does not, and a dequantized model has zeros in every layer.
    const isSwitchedOn = sectionsOf(config.value).some(({ value }) => value.bias === true || value.qkv_bias === true);
    const mayBeZero = names.some((name) => name.includes('.mlp.')) && names.some((name) => name.includes('attn.'));
    yield {
      ...UNEXPECTED,
      subject: 'vllm bias',
      effect: 'loads-wrong',
      unproven: !isSure || isSwitchedOn || mayBeZero,
      message: `${architecture} of vLLM has no place for ${partsText(names, tensors)}`,
      does: `drops ${agree(names.length, 'it', 'them')} in silence`,
      help: 'if the model was trained with these biases, switch them on in the config or name a class that has them; if they are zero, remove them',
      tensors: names,
      ...place,
    };
  }
  const missing = match.missing.map(({ name }) => name).filter((name) => !keys.doesWithout(name));
  if (place && missing.length && !keys.refused.length && !dropped.length) {
    const message = `${architecture} of vLLM needs ${nameList(missing, 2)}, which the weights lack`;
    yield {
      subject: 'vllm missing',
      stage: 'shapes',
      effect: 'loads-wrong',
      unproven: !isSure,
      message,
      does: 'leaves that empty',
      ...place,
    };
  }
}

export const unexpectedInVllm = defineCheck({
  ...vllmCheck,
  rule: unusedTensors,
  what: 'tensor names against vLLM’s class',
  needs: { readsCheckpoint, config, tensors, served, keysOf: vllmKeys },
  run: ({ config, tensors, served, keysOf }) =>
    inEachRelease('vllm', served, function* (model) {
      const keys = keysOf(model);
      if (keys) yield* [...refusals(model, keys, config, tensors), ...losses(model, keys, config, tensors)];
      else if (model.route === 'native' || model.route === 'backend')
        yield { unread: 'shard-lint has no data on the tensors that this class takes there', isUnlearnt: true };
    }),
});
