// Settings that a GGUF cannot express. scripts/data/convert/settings.py tries each on every class.

import type { Break } from '../../data/converter.js';
import { memberOf } from '../../data/entry.js';
import { defineCheck, loadsWrong, type Problem, safeFix, setKey } from '../../engine/check.js';
import { type Converted, converted } from '../../expect/convert/converted.js';
import { isSameActivation, MIN_WIDE_WINDOW, usedWindow, usualHeadDim } from '../../expect/model-settings.js';
import { tensors } from '../../facts/basic.js';
import { hasRemoteCode } from '../../formats/config.js';
import { asObject, type JsonObject } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { digits, quoted } from '../../util/words.js';
import { CONVERTER, convertCheck } from './facts.js';

interface Given extends Converted, Break {
  /** The name of the change, which for most is a field. */
  readonly field: string;
  readonly stored?: Tensors;
}

/** The problem, if the folder has the setting. */
type Test = (given: Given) => (Partial<Problem> & { readonly message: string; readonly field?: string }) | undefined;

const LLAMA3_LENGTH = 8192;
/** llama.cpp knows these models by their depth: the 27B Gemmas, and GLM-4.7-Flash. */
const SCALED_BY_WIDTH: Readonly<Record<string, number>> = { gemma2: 46, gemma3: 62 };
const SIGMOID_DEPTHS = [47, 48];

const ropeOf = ({ stated }: Converted): JsonObject =>
  asObject(stated('rope_scaling') ?? stated('rope_parameters')) ?? {};

const differs = (field: string, value: unknown, usual: unknown): ReturnType<Test> =>
  value == null || value === usual
    ? undefined
    : { field, message: `${field} is ${quoted(value)}, but a GGUF of this architecture has ${quoted(usual)} built in` };

const plain: Test = ({ field, value, usual }) => differs(field, value(field), usual);

const activation: Test = (given) =>
  isSameActivation(given.value(given.field), given.usual) ? undefined : plain(given);

const ropeType: Test = (given) => {
  const { rope_type: newer, type: older, factor } = ropeOf(given);
  const type = newer ?? older;
  if (`rope ${type}` !== given.field || factor === 1) return undefined;
  const field = given.stated('rope_scaling') ? 'rope_scaling' : 'rope_parameters';
  return { field, message: `a GGUF of this architecture cannot express the rope type ${quoted(type)}` };
};

/** For a field that transformers does without, and whose value it settles. */
function restating({ config, text }: Converted, field: string, value: unknown, message: string): ReturnType<Test> {
  const help = `set ${field} to ${quoted(value)}${text.key.length ? ` in ${text.key.join('.')}` : ' at the top level'}`;
  return { field, message, help, fix: safeFix(help, setKey(config, [...text.key, field], value)) };
}

const TESTS: Readonly<Record<string, Test>> = {
  hidden_act: activation,
  hidden_activation: activation,
  activation_function: activation,
  'rope linear': ropeType,
  'rope yarn': ropeType,
  'rope llama3': ropeType,
  rope_theta(given) {
    const found = differs('rope_theta', ropeOf(given).rope_theta ?? given.stated('rope_theta'), given.usual);
    return found && given.stated('rope_parameters') ? { ...found, field: 'rope_parameters' } : found;
  },
  'llama3 length'(given) {
    const field = 'original_max_position_embeddings';
    const { rope_type: newer, type: older, [field]: length } = ropeOf(given);
    if ((newer ?? older) !== 'llama3' || !length || length === (given.stated(field) ?? LLAMA3_LENGTH)) return undefined;
    return restating(given, field, length, `${CONVERTER} does not read ${field} among the rope settings`);
  },
  scoring_func(given) {
    const { stated, value, usual, field } = given;
    if (stated(field) || stated('score_function') || SIGMOID_DEPTHS.includes(Number(value('num_hidden_layers'))))
      return undefined;
    return restating(given, field, usual, `the config has no ${field}, which the GGUF needs to route to its experts`);
  },
  tie_word_embeddings({ field, config, value, usual, stored }) {
    const hasHead = stored?.series.some(({ template }) => /(lm_head|embed_out)\.(decoder\.)?weight$/.test(template));
    const isTied = config.value[field] ?? value(field);
    // What counts is whether a head is stored.
    return hasHead === usual ? differs(field, isTied, usual) : undefined;
  },
  head_dim: ({ value }) => differs('head_dim', usualHeadDim(value) && value('head_dim'), usualHeadDim(value)),
  query_pre_attn_scalar(given) {
    const { field, value, facts } = given;
    const isByWidth = value('num_hidden_layers') === SCALED_BY_WIDTH[facts.architecture];
    return differs(field, value(field), isByWidth ? usualHeadDim(value) : value('head_dim'));
  },
  sliding_window({ field, value }) {
    const window = usedWindow(value);
    if (!window || window >= MIN_WIDE_WINDOW) return undefined;
    return { message: `${field} is ${digits(window)}, but a GGUF of this architecture attends to all tokens` };
  },
};

export const settingsInGguf = defineCheck({
  ...convertCheck,
  what: 'the settings that a GGUF can express',
  needs: { converted },
  optional: { stored: tensors },
  *run({ converted, stored }) {
    const { config, facts, text, isOfType } = converted;
    for (const [name, broken] of Object.entries(isOfType ? (facts.breaks ?? {}) : {})) {
      const found = (memberOf(TESTS, name) ?? plain)({ ...converted, ...broken, field: name, stored });
      if (!found) continue;
      const { field = name, ...problem } = found;
      const wrong = loadsWrong('llama.cpp', { does: 'computes other logits than transformers' });
      yield {
        subject: `gguf ${name}`,
        impacts: [
          broken.effect === 'fails' ? { ...wrong, effect: 'fails', does: 'fails to convert or load it' } : wrong,
        ],
        help: 'restore the setting if it was changed by mistake, or run the model with another engine',
        at: { file: config.path, key: [...text.key, field] },
        // The model's own code may read the field in another way.
        unproven: hasRemoteCode(config),
        ...problem,
      };
    }
  },
});
