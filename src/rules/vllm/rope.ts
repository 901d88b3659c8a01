// Rope settings that transformers takes and vLLM does not.
import type { Fields } from '../../data/fields.js';
import { asFloat, safeFix, setKey, unsafeFix, unsetKey, valueAt } from '../../engine/check.js';
import type { Config } from '../../formats/config.js';
import { inlineText } from '../../formats/json/edit.js';
import { asCount, type JsonObject, type JsonPath } from '../../formats/json/json.js';
import { findSpans } from '../../formats/json/position.js';
import { list, quoted } from '../../util/words.js';
import { acceptedBy, keyText } from '../config/accepted.js';
import { ropeSettings } from '../config/rope.js';
import type { InRelease } from '../each-release.js';
import { type Advice, advised } from '../edits.js';

const CANNOT_BUILD = 'cannot build the model';
export const UNLESS_TRAINED = 'remove it, unless the model was trained with it';
const ORIGINAL = 'original_max_position_embeddings';

/** By `type`, the `rope_type` that it stands for. */
const OLDER_TYPES = new Map<unknown, unknown>([
  ['su', 'longrope'],
  ['mrope', 'default'],
]);
/** Their config classes rewrite the two keys before vLLM compares them. */
const REWRITES_TYPES = /^(qwen2(_5)?_(vl|omni)|phi3|phi4_multimodal)/;

/** vLLM compares the two keys on reading any config, and transformers goes by `rope_type`. */
export function* ropeTypeProblems(config: Config, fields: Fields): Iterable<InRelease> {
  for (const { key, value } of ropeSettings(fields)) {
    const { type, rope_type: modern } = value;
    if (type === undefined || modern === undefined || type === modern || OLDER_TYPES.get(type) === modern) continue;
    yield {
      subject: `vllm ${keyText(key)}.type`,
      unproven: REWRITES_TYPES.test(fields.entry?.type ?? ''),
      message: `${keyText(key)} has the type ${quoted(type)} and the rope_type ${quoted(modern)}`,
      does: 'refuses the config',
      help: 'remove type, and set rope_type to the one that is meant; transformers goes by rope_type',
      fix: unsafeFix(`remove ${keyText(key)}.type`, unsetKey(config, [...key, 'type'])),
      at: valueAt(config, ...key, 'type'),
    };
  }
}

/** What holds for the transformers backend too. */
export function* ropeValueProblems(config: Config, fields: Fields): Iterable<InRelease> {
  for (const { key, value } of acceptedBy(fields).rope ? ropeSettings(fields) : []) {
    const ropeType = value.rope_type ?? value.type;
    for (const name of ['linear', 'dynamic', 'llama3'].includes(ropeType as string) && !value.alpha
      ? ['rope_theta', 'factor']
      : ['rope_theta']) {
      if (value[name] !== null) continue;
      yield {
        subject: `vllm ${keyText([...key, name])}`,
        message: `${keyText([...key, name])} is null`,
        does: CANNOT_BUILD,
        help: 'restore it from the source model',
        at: valueAt(config, ...key, name),
      };
    }
    // vLLM picks the factors once, by the longest input. Only a field at the top, as Phi-3 has, keeps that short.
    const [original, longest = 0] = [value[ORIGINAL], fields.setting('max_position_embeddings').value].map(asCount);
    if (ropeType !== 'longrope' || !original || original >= longest || fields.setting(ORIGINAL).value) continue;
    yield {
      subject: 'vllm long_factor',
      effect: 'some-uses',
      message: `long_factor is for inputs above ${original} tokens`,
      does: 'differs from transformers by taking it for short ones too',
      help: `to serve short inputs, start vLLM with --max-model-len ${original}`,
      at: valueAt(config, ...key, ORIGINAL),
    };
  }
}

/** Whether a rope type that transformers lacks is one that vLLM has. It renames `su` before any class is built. */
export const isRopeTypeOfVllm = (type: unknown, isOwnClass: boolean): boolean =>
  type === 'su' || (isOwnClass && ['ntk', 'deepseek_yarn', 'deepseek_llama_scaling'].some((own) => own === type));

/** The keys that a class reads whatever the rope type is, since it takes any scaling for YaRN. */
function assumedKeys(modelType: string, ropeType: unknown): string[] {
  const rest = ropeType === 'yarn' ? [] : ['factor', ORIGINAL];
  if (modelType === 'gpt_oss') return [...rest, 'beta_fast', 'beta_slow'];
  return /^deepseek_v[23]$/.test(modelType) && (ropeType === 'linear' || ropeType === 'dynamic') ? rest : [];
}

/** What transformers takes for a null. */
function defaultsOf(value: JsonObject, ropeType: unknown, fields: Fields): Record<string, number | undefined> {
  const [longest, original] = [asCount(fields.setting('max_position_embeddings').value), asCount(value[ORIGINAL])];
  const factor = longest && original ? longest / original : undefined;
  return { partial_rotary_factor: 1, ...(ropeType === 'yarn' && { factor, beta_fast: 32, beta_slow: 1 }) };
}

function isSpeltWhole(text: string, key: JsonPath): boolean {
  const span = findSpans(text, [key])[0]?.value;
  return Boolean(span && /^\d+$/.test(text.slice(span.offset, span.offset + span.length)));
}

/** What stops the rope layer of vLLM's own classes. `text` is the file, for the spelling of numbers. */
export function* ropeLayerProblems(config: Config, text: string, fields: Fields): Iterable<InRelease> {
  const modelType = fields.entry?.type ?? '';
  for (const { key, value } of acceptedBy(fields).rope ? ropeSettings(fields) : []) {
    const ropeType = value.rope_type ?? value.type ?? 'default';
    const problem = (name: string, is: string, advice: Advice): InRelease => ({
      subject: `vllm ${keyText([...key, name])}`,
      message: `${keyText([...key, name])} is ${is}`,
      does: CANNOT_BUILD,
      ...advice,
      at: valueAt(config, ...key, name),
    });
    const setTo = (name: string, number: number, why = ''): Advice =>
      advised(
        safeFix(`set ${name} to ${inlineText(asFloat(number))}${why}`, setKey(config, [...key, name], asFloat(number))),
      );
    const absent = assumedKeys(modelType, ropeType).filter((name) => value[name] === undefined);
    if (absent.length) {
      yield {
        subject: `vllm ${keyText(key)}`,
        items: absent,
        message: `${keyText(key)} has no ${list(absent, 4)}, which vLLM’s class reads for YaRN whatever the rope type is`,
        does: CANNOT_BUILD,
        help: 'restore the rope settings of the source model',
        at: valueAt(config, ...key),
      };
    } else if (ropeType === 'linear' && isSpeltWhole(text, [...key, 'factor']))
      yield problem('factor', `${value.factor}, with no decimal point`, setTo('factor', Number(value.factor)));
    for (const [name, usual] of Object.entries(defaultsOf(value, ropeType, fields))) {
      if (value[name] !== null) continue;
      const byHand = { help: `set it to max_position_embeddings / ${ORIGINAL}` };
      yield problem(name, 'null', usual ? setTo(name, usual, ', which transformers takes') : byHand);
    }
    const share = value.partial_rotary_factor;
    if (modelType !== 'llama' || ropeType !== 'default' || typeof share !== 'number' || share >= 1) continue;
    const ignored = problem('partial_rotary_factor', `${share}, which Llama ignores in transformers`, {
      help: UNLESS_TRAINED,
    });
    yield { ...ignored, effect: 'loads-wrong', unproven: true, does: 'follows it' };
  }
}
