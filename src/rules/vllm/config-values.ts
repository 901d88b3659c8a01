// Values in config.json that transformers runs and vLLM does not. No experiment finds these, so each was tried by hand.

import { memberOf } from '../../data/entry.js';
import type { Fields } from '../../data/fields.js';
import { defineCheck, safeFix, setKey, unsafeFix, unsetKey, valueAt } from '../../engine/check.js';
import { modelOf } from '../../expect/model-class.js';
import { reachedWindow } from '../../expect/model-settings.js';
import { served } from '../../expect/vllm/served.js';
import { configFiles } from '../../facts/basic.js';
import { modelConfig } from '../../facts/model-config.js';
import { type Config, textSection } from '../../formats/config.js';
import { asCount, asStrings } from '../../formats/json/json.js';
import { isInRange } from '../../util/versions.js';
import { quoted } from '../../util/words.js';
import { keyText } from '../config/accepted.js';
import { type InRelease, inEachRelease } from '../each-release.js';
import { advised } from '../edits.js';
import { readsCheckpoint, vllmCheck } from './facts.js';
import { ropeLayerProblems, ropeTypeProblems, ropeValueProblems, UNLESS_TRAINED } from './rope.js';

const BY_TRANSFORMERS = 'start vLLM with --model-impl transformers';

function* strayWindowProblems(config: Config, fields: Fields): Iterable<InRelease> {
  const window = reachedWindow((name) => fields.setting(name).value);
  if (fields.entry?.type !== 'llama' || !window || fields.setting('layer_types').stated) return;
  yield {
    subject: 'vllm sliding_window',
    effect: 'loads-wrong',
    unproven: true,
    message: `sliding_window is ${window}, which Llama ignores in transformers`,
    does: 'applies it',
    help: UNLESS_TRAINED,
    at: valueAt(config, ...fields.setting('sliding_window').key),
  };
}

/** These classes give all their layers one window, or none. Until 0.35, the first two stop where they notice that. */
const ONE_WINDOW = /^(qwen2|qwen3|qwen3_moe)$/;

function* windowProblems(config: Config, fields: Fields, isAsserted: boolean): Iterable<InRelease> {
  const get = (name: string): unknown => fields.setting(name).value;
  const type = fields.entry?.type ?? '';
  const [window, depth = 0] = [asCount(get('sliding_window')), asCount(get('num_hidden_layers'))];
  const stated = asStrings(fields.setting('layer_types').stated);
  if (!ONE_WINDOW.test(type) || !window || !get('use_sliding_window')) return;
  const first = asCount(get('max_window_layers')) ?? 0;
  const isMixed = stated.length ? new Set(stated).size > 1 : type !== 'qwen3_moe' && first > 0 && first < depth;
  const isRefused = isAsserted && type !== 'qwen3_moe' && first !== depth;
  if (!isMixed || !(isRefused || reachedWindow(get))) return;
  yield {
    subject: 'vllm sliding_window',
    effect: isRefused ? 'fails' : 'loads-wrong',
    message: 'use_sliding_window gives only some layers a window',
    does: isRefused ? 'refuses the config' : 'applies it to none',
    help: `${BY_TRANSFORMERS}, or set use_sliding_window to false and remove layer_types if the model was trained without it`,
    at: valueAt(config, ...fields.setting('use_sliding_window').key),
  };
}

/** vLLM takes the smallest of these for the longest input, whether the model's type knows the field or not. */
const LENGTHS = ['max_seq_len', 'seq_length', 'max_sequence_length', 'max_seq_length', 'seq_len'];

function* lengthProblems(config: Config, fields: Fields): Iterable<InRelease> {
  const positions = asCount(fields.setting('max_position_embeddings').value);
  for (const name of ['max_position_embeddings', ...LENGTHS]) {
    const { key, stated } = fields.setting(name);
    const isStray = LENGTHS.includes(name) && memberOf(fields.entry?.defaults, name) === undefined;
    const problem = { subject: `vllm ${name}`, at: valueAt(config, ...key) };
    // model_max_length overrides them all, once they were compared.
    const isOverridden = Boolean(fields.setting('model_max_length').stated);
    if ((isStray && typeof stated === 'string') || (stated === 0 && !isOverridden)) {
      const length = asCount(Number(stated));
      yield {
        ...problem,
        message: `${keyText(key)} is ${quoted(stated)}, and vLLM takes it for the longest input`,
        does: 'refuses the config',
        ...(length
          ? advised(safeFix(`set ${name} to ${length}`, setKey(config, key, length)))
          : { help: 'write it as an integer above zero' }),
      };
    } else if (isStray && !isOverridden && positions && (asCount(stated) ?? positions) < positions) {
      yield {
        ...problem,
        effect: 'some-uses',
        message: `${keyText(key)} is ${stated}, below the ${positions} of max_position_embeddings`,
        does: 'refuses longer inputs',
        ...advised(unsafeFix(`remove ${name}, which transformers does not read`, unsetKey(config, key))),
      };
    }
  }
}

const gemma3nText = (config: Config): InRelease => ({
  subject: 'vllm per-layer embeddings',
  effect: 'loads-wrong',
  message: 'the text-only Gemma3nForCausalLM of vLLM never looks up the per-layer embeddings',
  does: 'gives other outputs',
  help: 'save the model as Gemma3nForConditionalGeneration, with its towers',
  at: valueAt(config, 'architectures'),
});

export const configValuesInVllm = defineCheck({
  ...vllmCheck,
  what: 'the values of the config that vLLM minds',
  needs: { readsCheckpoint, config: modelConfig, configFiles, served, model: modelOf },
  *run({ config, configFiles: [file], served, model }) {
    if ('unknown' in model) return;
    const { key } = textSection(config);
    const fields = key.length ? model.fields.section(key.join('.')) : model.fields;
    if (!fields) return;
    yield* inEachRelease(
      'vllm',
      (release) => ({ built: served(release), isAsserted: isInRange(release, { before: '0.35' }) }),
      function* ({ built: { route, architecture, vllmClass }, isAsserted }) {
        yield* ropeTypeProblems(config, fields);
        yield* ropeValueProblems(config, fields);
        yield* lengthProblems(config, fields);
        yield* strayWindowProblems(config, fields);
        // The transformers backend brings its own rope and attention.
        if (route !== 'native' || vllmClass?.backend) return;
        yield* ropeLayerProblems(config, file?.json?.text ?? '', fields);
        yield* windowProblems(config, fields, isAsserted);
        if (architecture === 'Gemma3nForCausalLM') yield gemma3nText(config);
      },
    );
  },
});
