// Compares what each release of transformers answers with what the newest does.
import { releasesOf } from '../environments.js';
import { mergeDifferences, mergeFeatures } from './merge.js';
import { readingsOf } from './readings.js';

const ROPE_FIELDS = `rope_theta rope_local_base_freq global_rope_theta local_rope_theta rotary_emb_base
  rope_scaling partial_rotary_factor rotary_pct`.split(/\s+/);
/** Fields that came to some types later than the type. src/rules/config/older-unread.ts knows when each matters. */
const LATE_FIELDS = ['head_dim', 'attention_bias', 'mlp_bias', 'partial_rotary_factor', 'scale_decoder_outputs'];
/** The names that some types had for a kind of layer. */
const OLDER_LAYERS = {
  linear_attention: ['mamba'],
  full_attention: ['attention'],
  indexed_attention: ['deepseek_sparse_attention', 'qwen_sparse_attention', 'minimax_m3_sparse'],
};
/** Why a release may refuse the newest one's config, by its error. src/rules/config/older-values.ts finds each in a file. */
const REFUSALS = {
  axial: /axial|non-default RoPE/,
  backbone: /both `backbone` and `backbone_config`/,
  tied: /`tie_word_embeddings=True` is not supported/,
};

const pick = (object, keys) => Object.fromEntries(keys.filter((key) => key in object).map((key) => [key, object[key]]));
const ifAny = (value) => (Object.keys(value).length ? value : undefined);

function renamedFields({ defaults, aliases }, newest) {
  const pairs = Object.entries(newest.aliases).filter(
    ([older, newer]) => older in defaults && !(newer in defaults) && !(newer in aliases),
  );
  return ifAny(Object.fromEntries(pairs.map(([older, newer]) => [newer, [older, defaults[older]]])));
}

function unreadFields({ defaults, reads, aliases }, newest) {
  // Where the default share is less than all, an older release has it built in.
  const isRead = (name) =>
    name === 'partial_rotary_factor' ? newest.defaults.rope_parameters?.[name] === 1 : newest.reads.includes(name);
  const isKnown = (name) => reads.includes(name) || [defaults, aliases, newest.aliases].some((each) => name in each);
  return ifAny(LATE_FIELDS.filter((name) => isRead(name) && !isKnown(name)));
}

function refusalOf({ defaults }, error) {
  const cause = Object.keys(REFUSALS).find((name) => REFUSALS[name].test(error));
  // With no backbone of its own, the error came from a nested config.
  return cause === 'backbone' && !defaults.backbone ? undefined : cause;
}

function scalingOf({ hasRopeTable, reads }, newest) {
  if (hasRopeTable || !newest.hasRopeTable || !('rope_parameters' in newest.defaults)) return undefined;
  if (reads.includes('rope_scaling')) return 'own';
  return reads.includes('rope_theta') ? 'ignored' : undefined;
}

/** The flags at the top and in text_config under which the newest ties the head and this release does not. */
function untiedBy(config, newest) {
  if (!newest.hasOwnHead || !config.hasOwnHead) return undefined;
  const flags = Object.keys(config.tying).filter((key) => newest.tying[key]?.[0] && !config.tying[key][0]);
  return ifAny(flags);
}

const defaultLayers = ({ defaults }) => [defaults.layer_types ?? defaults.layers_block_type ?? []].flat();

function renamedLayers(config, newest) {
  const pairs = Object.entries(OLDER_LAYERS)
    .filter(([name]) => newest.layerNames.includes(name) && !config.layerNames.includes(name))
    .map(([name, olderNames]) => [name, olderNames.find((older) => config.layerNames.includes(older))])
    .filter(([, older]) => older);
  // Many models have that word for other things.
  const isAlone = pairs.length === 1 && pairs[0][1] === 'attention' && !defaultLayers(config).includes('attention');
  const hasList = ['layer_types', 'layers_block_type'].some((name) => name in config.defaults);
  return hasList && !isAlone ? ifAny(Object.fromEntries(pairs)) : undefined;
}

/** How a release reads one type unlike the newest. Each fact gets ranges of its own. */
function factsOf(version, config, newest, { foreign, prefix, error = '' } = {}) {
  const is4 = version.startsWith('4.');
  const { defaults, fields, anyTypeIn } = config;
  const facts = {
    rope: is4 ? ifAny(pick(defaults, ROPE_FIELDS)) : undefined,
    isUntied: (is4 && defaults.tie_word_embeddings === false) || undefined,
    anyTypeIn: ifAny(anyTypeIn),
    ...(newest && {
      renamed: renamedFields(config, newest),
      unread: unreadFields(config, newest),
      scaling: is4 ? scalingOf(config, newest) : undefined,
      isFlat:
        (newest.fields.includes('text_config') && !fields.includes('text_config') && 'hidden_size' in defaults) ||
        undefined,
      untiedBy: untiedBy(config, newest),
      layers: renamedLayers(config, newest),
      refuses: refusalOf(config, error),
      names: foreign && { prefix, foreign },
    }),
  };
  return Object.entries(facts).filter(([, value]) => value !== undefined);
}

/** From a list of [version, answer], oldest first: the tables of data/tables/transformers/. */
export function tablesOf(readings) {
  const [newestVersion, newest] = readings.at(-1);
  // The first releases do not list their nested configs, and build them as the first that does.
  const firstListing = readings.findIndex(([, { configs }]) => Object.values(configs).some((c) => c.anyTypeIn.length));
  const nestedOf = (i, type) => readings[Math.max(i, firstListing)][1].configs[type]?.anyTypeIn ?? [];
  const facts = readings.slice(0, -1).map(([version, { configs, samples }], i) => {
    const rows = Object.entries(configs).flatMap(([type, config]) =>
      factsOf(version, { ...config, anyTypeIn: nestedOf(i, type) }, newest.configs[type], samples[type]).map(
        ([fact, value]) => [`${type} ${fact}`, { value }],
      ),
    );
    return [version, Object.fromEntries(rows)];
  });
  const differences = {};
  for (const [key, ranges] of Object.entries(mergeDifferences([...facts, [newestVersion, {}]]))) {
    const [type, fact] = key.split(' ');
    differences[type] = { ...differences[type], [fact]: ranges };
  }
  const { layer, ...names } = mergeFeatures(readings.map(([version, answer]) => [version, answer.names]));
  return { differences, 'differences-names': names };
}

export function differenceTables() {
  const majors = new Set(releasesOf('transformers').map((version) => version.split('.')[0]));
  return tablesOf([...majors].flatMap(readingsOf));
}
