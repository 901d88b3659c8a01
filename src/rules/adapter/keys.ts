import { featureNames, newestRelease, releasesWith, releasesWithout, supports } from '../../data/releases.js';
import { defineFolderCheck, fails, loadsWrong, type Problem, safeFix, unsetKey, valueAt } from '../../engine/check.js';
import { adapterConfig } from '../../facts/adapter.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { unique } from '../../util/collections.js';
import { compareVersions, intersection, isLaterRelease, type VersionRange } from '../../util/versions.js';
import { list, quoted, shorten, words } from '../../util/words.js';
import { IGNORES_KEYS_SINCE, loadWith, releaseCheck } from './releases.js';

// The methods, keys and values of adapter_config.json that only some releases have.

/** Without these, the outputs are not those that were trained. Any other key in use is a warning. */
const NEEDED = words('trainable_token_indices target_parameters alora_invocation_tokens use_bdlora kasa_config');
/** These matter only in training, or go with a key or a format that has a finding of its own. */
const HARMLESS = words(`peft_version runtime_config init_weights qalora_group_size velora_config
  eva_config corda_config lora_ga_config astra_config
  use_cayley_neumann num_cayley_neumann_terms rank_pattern alpha_pattern`);

/** In a config that older releases can follow, these say nothing of the adapter. */
const NOT_READ = words('peft_version runtime_config');

const isEmpty = (value: unknown): boolean => !value || (typeof value === 'object' && !Object.keys(value).length);

const featureOf = ({ method }: AdapterConfig, key: string): string => `key/${method}.${key}`;

function isInUse({ method, value }: AdapterConfig, key: string): boolean {
  const given = value[key];
  if (HARMLESS.includes(key) || isEmpty(given)) return false;
  return !supports('peft', `default/${method}.${key}=${JSON.stringify(given)}`);
}

/** Every release takes the same without it. The data has only the defaults that are not empty. */
function isRedundant(config: AdapterConfig, key: string): boolean {
  const { method, value } = config;
  if (!releasesWith('peft', featureOf(config, key))) return false;
  if (NOT_READ.includes(key) || supports('peft', `default/${method}.${key}=${JSON.stringify(value[key])}`)) return true;
  return isEmpty(value[key]) && !featureNames('peft', 'default').some((name) => name.startsWith(`${method}.${key}=`));
}

const lacking = (feature: string, within: VersionRange): VersionRange[] =>
  releasesWithout('peft', feature).flatMap((range) => intersection(range, within) ?? []);

function* methodProblems(config: AdapterConfig, releases: VersionRange): Iterable<Problem> {
  const without = releasesWithout('peft', `method/${config.method}`);
  if (!without.length) return;
  yield {
    subject: 'peft_type',
    impacts: without.map((range) => fails('peft', { ...range, does: 'does not know the method' })),
    message: `peft_type is ${config.method}`,
    help: loadWith(releases),
    at: valueAt(config, 'peft_type'),
  };
}

function* refusedKeys(config: AdapterConfig, releases: VersionRange): Iterable<Problem> {
  const strict = intersection(releases, { before: IGNORES_KEYS_SINCE });
  const refused = Object.keys(config.value)
    .flatMap((key) => (strict ? lacking(featureOf(config, key), strict) : []).map((range) => ({ key, range })))
    .sort((a, b) => compareVersions(b.range.before, a.range.before));
  const [first] = refused;
  if (!first) return;
  const keys = refused.filter(({ range }) => range.before === first.range.before).map(({ key }) => key);
  const unused = unique(refused.map(({ key }) => key)).filter((key) => isRedundant(config, key));
  // OFT changed its format in the release that added its keys.
  const fix =
    config.method !== 'OFT' && keys.every((key) => unused.includes(key))
      ? safeFix(`delete the unused keys: ${list(unused, 30)}`, ...unused.map((key) => unsetKey(config, [key])))
      : undefined;
  const upgrade = loadWith({ since: first.range.before });
  yield {
    subject: 'unknown keys',
    items: keys,
    impacts: [fails('peft', { ...first.range, does: 'refuses it' })],
    message: `adapter_config.json has ${list(keys.map((key) => shorten(key, 40)))}, which older releases do not know`,
    help: fix ? `${upgrade}, or ${fix.title}` : upgrade,
    fix,
    at: valueAt(config, first.key),
  };
}

function* ignoredKeys(config: AdapterConfig, releases: VersionRange): Iterable<Problem> {
  const lenient = intersection(releases, { since: IGNORES_KEYS_SINCE }) ?? releases;
  const isNewer = isLaterRelease(config.value.peft_version, newestRelease('peft'));
  for (const key of Object.keys(config.value)) {
    const known = releasesWith('peft', featureOf(config, key));
    // Trainers leave notes of their own here, which no release reads.
    if (!(known || isNewer) || !isInUse(config, key)) continue;
    const without = lacking(featureOf(config, key), lenient);
    if (!without.length) continue;
    yield {
      subject: key,
      unproven: !known || !NEEDED.includes(key),
      impacts: without.map((range) => loadsWrong('peft', { ...range, does: 'ignores that key' })),
      message: `${shorten(key, 40)} is ${quoted(config.value[key])}`,
      help: known ? loadWith(known) : 'load it with the release of peft that saved it',
      at: valueAt(config, key),
    };
  }
}

/** Loading initializes the factors first, in the way that the config names. */
function* initProblems(config: AdapterConfig): Iterable<Problem> {
  const given = config.value.init_lora_weights;
  if (config.method !== 'LORA' || typeof given !== 'string') return;
  const name = given.replace(/_niter_\d+$/, '');
  // peft's list lacks lora_ga, which came with its config.
  const feature = featureNames('peft', 'init').includes(name) ? `init/${name}` : featureOf(config, `${name}_config`);
  const since = releasesWith('peft', feature)?.since;
  if (!since) return;
  yield {
    subject: 'init_lora_weights',
    impacts: [fails('peft', { before: since, does: 'fails with "Unknown initialization"' })],
    message: `init_lora_weights is ${quoted(given)}`,
    help: loadWith({ since }),
    at: valueAt(config, 'init_lora_weights'),
  };
}

export const keys = defineFolderCheck({
  ...releaseCheck,
  what: 'which releases of peft read the adapter’s config',
  needs: { config: adapterConfig },
  *run({ config }) {
    const releases = releasesWith('peft', `method/${config.method}`);
    if (!releases) return;
    yield* methodProblems(config, releases);
    yield* refusedKeys(config, releases);
    yield* ignoredKeys(config, releases);
    yield* initProblems(config);
  },
});
