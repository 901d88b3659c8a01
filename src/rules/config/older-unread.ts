// Fields that some releases keep in the config and never use.
import { isDeepStrictEqual } from 'node:util';
import { typeDifferences } from '../../data/libraries.js';
import { fails, loadsWrong } from '../../engine/check.js';
import { asCount, isObject, type JsonObject } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import { impactIn } from './older.js';
import { asFields, type Mismatch, type Place, requireAfter } from './older-mismatch.js';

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

export function* renamedFields({ value }: Place): Iterable<Mismatch> {
  for (const range of typeDifferences(value.model_type, 'renamed')) {
    for (const [newer, [older, usual]] of Object.entries(range.value)) {
      if (!(newer in value) || older in value || isDeepStrictEqual(value[newer], usual)) continue;
      yield {
        field: [newer],
        message: `older releases do not read ${newer}`,
        impacts: [impactIn(range, `takes ${older} as ${quoted(usual)}`, loadsWrong)],
        help: `add ${asFields({ [older]: value[newer] })} beside it`,
      };
    }
  }
}

/** The section stays a dict, on which the generation config then fails. */
export function* nestedText({ value }: Place): Iterable<Mismatch> {
  if (!isObject(value.text_config)) return;
  yield {
    field: ['text_config'],
    message: `older releases do not take a text_config for ${value.model_type}`,
    impacts: typeDifferences(value.model_type, 'isFlat').map((range) => impactIn(range, 'cannot load the model')),
    help: 'move its fields to the top, other than model_type, and remove it',
  };
}
