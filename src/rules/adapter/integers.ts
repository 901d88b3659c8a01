import { defineFolderCheck, fails, safeFix, setKey, valueAt } from '../../engine/check.js';
import { type AdaptedModule, adapterContents, ranker } from '../../expect/adapter-modules.js';
import { adapterConfig, adapterFact } from '../../facts/adapter.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import type { JsonPath } from '../../formats/json/json.js';
import { spellingsAt } from '../../formats/json/position.js';
import { decideEach } from '../../formats/patterns.js';
import { list, shorten, words } from '../../util/words.js';
import { invalidAdapter } from './rules.js';

// Python tells 4.0 from 4, and torch takes only the second as a size or an index.

const PROMPT = 'num_virtual_tokens num_transformer_submodules';

/** By method, the fields in which a float fails peft 0.22 on loading or on the first input. Others take one. */
const INTEGER_FIELDS = new Map(
  Object.entries({
    LORA: 'r rank_pattern layer_replication trainable_token_indices',
    ADALORA: 'init_r',
    LOHA: 'r rank_pattern',
    LOKR: 'r rank_pattern',
    OFT: 'r oft_block_size num_cayley_neumann_terms',
    BOFT: 'boft_block_size',
    VERA: 'r projection_prng_key',
    RANDLORA: 'r projection_prng_key',
    DELORA: 'r',
    HRA: 'r',
    MISS: 'r',
    SHIRA: 'r',
    POLY: 'r n_skills n_splits n_tasks',
    ROAD: 'group_size',
    C3A: 'block_size',
    FOURIERFT: 'n_frequency random_loc_seed',
    WAVEFT: 'n_frequency random_loc_seed',
    VBLORA: 'r num_vectors topk vector_length',
    ADAPTION_PROMPT: 'adapter_layers adapter_len',
    TRAINABLE_TOKENS: 'token_indices',
    PROMPT_TUNING: `${PROMPT} token_dim`,
    P_TUNING: `${PROMPT} token_dim`,
    PREFIX_TUNING: `${PROMPT} num_layers`,
    MULTITASK_PROMPT_TUNING: `${PROMPT} token_dim num_ranks num_tasks`,
  }),
);
/** Of these, a method uses the one that is not zero. */
const BLOCK_SIZE = /^(r|b?oft_block_size)$/;

interface Entry {
  readonly key: JsonPath;
  readonly value: number;
}

function numbersIn(value: unknown, key: JsonPath): Entry[] {
  if (typeof value === 'number') return [{ key, value }];
  if (typeof value !== 'object' || !value || key.length > 2) return [];
  return Object.entries(value).flatMap(([step, item]) => numbersIn(item, [...key, step]));
}

function entriesOf({ method = '', value, rank, targets }: AdapterConfig): Entry[] {
  const entries = words(INTEGER_FIELDS.get(method))
    .flatMap((field) => numbersIn(value[field], [field]))
    .filter(({ key, value }) => value !== 0 || !BLOCK_SIZE.test(String(key[0])))
    // A rank that is no count at all is refused as such.
    .filter(({ key }) => key[0] !== 'r' || method !== 'LORA' || rank);
  // A list of layers may hold floats, and a target that is a whole name is not looked up in the layers.
  const layer = value.layers_to_transform;
  const isLookedUp = typeof layer === 'number' && Array.isArray(targets) && targets.some((name) => !/\.\d/.test(name));
  return isLookedUp ? [...entries, { key: ['layers_to_transform'], value: layer }] : entries;
}

/** Whether peft reads a number: of `r` and `rank_pattern`, only what gives some module its rank. Undefined if unknown. */
function usage(config: AdapterConfig, modules?: readonly AdaptedModule[]): (entry: Entry) => boolean | undefined {
  const isRank = ({ key: [field] }: Entry): boolean => field === 'r' || field === 'rank_pattern';
  const isKronecker = config.method === 'LOKR';
  if (!config.rankPattern.length && !isKronecker) return () => true;
  // LoKr has no use for the rank where it keeps both matrices whole.
  const ranked = modules?.filter(({ members }) => !isKronecker || members.has('lokr_w1_a') || members.has('lokr_w2_a'));
  const rankOf = ranker(config);
  const { answers, undecided } = decideEach(ranked ?? [], ({ name }) => rankOf(name).pattern);
  const used = new Set<unknown>(answers.values());
  return (entry) => !isRank(entry) || used.has(entry.key[1]) || (modules && !undecided ? false : undefined);
}

const keyText = ([field, ...steps]: JsonPath): string =>
  field + steps.map((step) => (/^\d+$/.test(`${step}`) ? `[${step}]` : `["${shorten(`${step}`, 60)}"]`)).join('');

export const integers = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the integers of the adapter',
  impacts: [fails('peft')],
  needs: { adapter: adapterFact, config: adapterConfig },
  optional: { contents: adapterContents },
  *run({ adapter, config, contents }) {
    const text = adapter.file.json?.text ?? '';
    const entries = entriesOf(config);
    const spellings = spellingsAt(
      text,
      entries.map(({ key }) => key),
    );
    const floats = entries.flatMap((entry, i) => {
      const spelling = Number.isInteger(entry.value) ? (spellings[i] ?? '') : String(entry.value);
      return /^-?\d+$/.test(spelling) ? [] : { ...entry, spelling };
    });
    if (!floats.length) return;
    const isUsed = usage(config, contents?.modules);
    const certain = floats.filter(isUsed);
    const [first, ...rest] = certain.length ? certain : floats.filter((entry) => isUsed(entry) === undefined);
    if (!first) return;
    const others = rest.length ? ` (likewise ${list(rest.map(({ key }) => keyText(key)))})` : '';
    const whole = [first, ...rest].filter(({ value }) => Number.isSafeInteger(value));
    const title = `write ${list(whole.map(({ key, value }) => `${keyText(key)} as ${value}`))}`;
    yield {
      subject: 'floats',
      items: [first, ...rest].map(({ key }) => keyText(key)),
      unproven: !certain.length,
      message: `${keyText(first.key)} is ${shorten(first.spelling, 40)}, not an integer${others}, so peft fails${certain.length ? '' : ' if a module has that rank'}`,
      help: Number.isSafeInteger(first.value)
        ? `write it as ${first.value}`
        : 'write the integer that was used in training',
      fix:
        whole[0] === first ? safeFix(title, ...whole.map(({ key, value }) => setKey(config, key, value))) : undefined,
      at: valueAt(config, ...first.key),
    };
  },
});
