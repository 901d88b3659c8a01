// Fields that some releases keep in the config and never use.
import { isDeepStrictEqual } from 'node:util';
import { typeDifferences } from '../../data/libraries.js';
import { fails, loadsWrong, safeFix } from '../../engine/check.js';
import { asCount, asObject, isObject, type JsonObject } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import { addBeside, advised, setFields } from '../edits.js';
import { impactIn } from '../older.js';
import { type Editable, type Mismatch, type Place, requireAfter } from './older-mismatch.js';

interface LateField {
  readonly matters: (config: JsonObject) => boolean;
  readonly does: string;
  readonly effect: typeof fails;
}

function hasOwnHeadSize({ head_dim, hidden_size, num_attention_heads }: JsonObject): boolean {
  const [size, width, heads] = [head_dim, hidden_size, num_attention_heads].map(asCount);
  return Boolean(size && width && heads && size !== Math.floor(width / heads));
}

const bias = (name: string): LateField => ({
  matters: (config) => config[name] === true,
  does: 'drops those biases',
  effect: loadsWrong,
});

/** The data says which releases lack these, by type. */
const LATE_FIELDS: Readonly<Record<string, LateField>> = {
  head_dim: { matters: hasOwnHeadSize, does: 'expects other shapes in attention', effect: fails },
  attention_bias: bias('attention_bias'),
  mlp_bias: bias('mlp_bias'),
  partial_rotary_factor: {
    matters: ({ partial_rotary_factor: share }) => typeof share === 'number' && share < 1,
    does: 'encodes positions wrongly',
    effect: loadsWrong,
  },
};

export function* unreadFields({ value }: Place): Iterable<Mismatch> {
  for (const [name, { matters, does, effect }] of Object.entries(LATE_FIELDS)) {
    if (!matters(value)) continue;
    const ranges = typeDifferences(value.model_type, 'unread').filter((range) => range.value.includes(name));
    yield {
      field: [name],
      message: `older releases do not read ${name} for ${value.model_type}`,
      impacts: ranges.map((range) => impactIn(range, does, effect)),
      help: requireAfter(ranges),
    };
  }
}

export function* renamedFields({ value, key, config, spelt }: Editable): Iterable<Mismatch> {
  for (const range of typeDifferences(value.model_type, 'renamed')) {
    for (const [newer, [older, usual]] of Object.entries(range.value)) {
      if (!(newer in value) || older in value || isDeepStrictEqual(value[newer], usual)) continue;
      yield {
        field: [newer],
        message: `older releases do not read ${newer}`,
        impacts: [impactIn(range, `takes ${older} as ${quoted(usual)}`, loadsWrong)],
        ...advised(addBeside(safeFix, config, key, { [older]: spelt()[newer] })),
      };
    }
  }
}

/** Of these the top is read, where it has them. */
const OF_THE_WHOLE =
  /^(model_type|architectures|(torch_)?dtype|_name_or_path|transformers_version|(image|video|vision\w*)_token_id)$/;

/** The fields of `text_config` that are to stand at the top. The head is tied if either says so. */
function flattened(top: JsonObject): JsonObject {
  const fields = Object.entries(asObject(top.text_config) ?? {}).filter(([name]) =>
    name === 'tie_word_embeddings' ? top[name] !== true : !(name in top && OF_THE_WHOLE.test(name)),
  );
  return Object.fromEntries(fields);
}

/** The section stays a dict, on which the generation config then fails. */
export function* nestedText({ value, key, config, spelt }: Editable): Iterable<Mismatch> {
  const ranges = typeDifferences(value.model_type, 'isFlat');
  if (!isObject(value.text_config) || !ranges.length) return;
  const edits = setFields(config, key, { ...flattened(spelt()), text_config: undefined });
  yield {
    field: ['text_config'],
    message: `older releases do not take a text_config for ${value.model_type}`,
    impacts: ranges.map((range) => impactIn(range, 'cannot load the model')),
    ...advised(safeFix('move the fields of text_config to the top, other than model_type, and remove it', ...edits)),
  };
}
