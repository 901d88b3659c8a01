import type { Catalogue } from '../../data/catalogue.js';
import { type Entry, memberOf } from '../../data/entry.js';
import { type Fields, fieldsOf } from '../../data/fields.js';
import { newestRelease } from '../../data/releases.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import { type ExpectedTensor, expectationOf } from '../../expect/expectation.js';
import { classMeant } from '../../expect/model-class.js';
import { architectureOf, type Config, hasRemoteCode, isSavedBy5, textSection } from '../../formats/config.js';
import { asObject, asString } from '../../formats/json/json.js';
import { isLaterRelease } from '../../util/versions.js';
import { quoted } from '../../util/words.js';
import { acceptedBy, keyText, type Refusal } from './accepted.js';
import { kindRefusals } from './kinds.js';
import { nameRefusals } from './names.js';
import { ropeRefusals } from './rope.js';
import { sizeRefusals } from './sizes.js';
import { unknownType } from './unknown-type.js';

const COUNTS = ['num_hidden_layers', 'hidden_size', 'vocab_size'];

const EFFECTS = {
  always: 'so transformers cannot build the model',
  strict: 'so transformers 5 refuses the config',
  use: 'so the model loads, and fails on its first input',
};

/** The config and its towers, as far as their types are known. */
const knownSections = (fields: Fields | undefined): Fields[] =>
  fields?.entry
    ? [fields, ...Object.keys(fields.entry.sections ?? {}).flatMap((name) => knownSections(fields.section(name)))]
    : [];

/** All that can be said with no knowledge of the type. */
function* guesses(config: Config): Iterable<Problem> {
  const { key, value } = textSection(config);
  for (const name of COUNTS) {
    const size = value[name];
    if (typeof size !== 'string' && (typeof size !== 'number' || Number.isInteger(size))) continue;
    yield {
      subject: name,
      severity: 'warning',
      message: `${name} is ${quoted(size)}, not a whole number, so the model cannot be built`,
      help: 'write it as an integer, with no quotes',
      at: valueAt(config, ...key, name),
    };
  }
}

/** A classifier, for one, leaves a tower of its config unbuilt. */
function buildsTower(className: string, whole: Fields, { key: [name] }: Fields): boolean {
  if (name === undefined) return true;
  const { expectedTensors, unknown } = expectationOf(className, whole, 1);
  const isOfTower = ({ fields, row }: ExpectedTensor): boolean =>
    fields.key[0] === name || `${row.shape}`.includes(`${name}.`);
  return unknown.size > 0 || [...expectedTensors.values()].some(isOfTower);
}

function refusalsOf(config: Config, text: string, entry: Entry, catalogue: Catalogue): Refusal[] {
  const whole = fieldsOf(entry, config.value, catalogue);
  const sections = knownSections(whole);
  const className = classMeant(entry, architectureOf(config) ?? '') ?? '';
  const ignored = memberOf(acceptedBy(whole).ignoredBy, className) ?? [];
  const refusalsIn = (fields: Fields): Refusal[] =>
    [...nameRefusals(fields), ...ropeRefusals(fields), ...sizeRefusals(fields)].filter(
      ({ reading }) => !reading || (!ignored.includes(reading) && buildsTower(className, whole, fields)),
    );
  const all = [...kindRefusals(sections, text), ...sections.flatMap(refusalsIn)];
  // In an older, flat layout, a field belongs to the config and to its text section as well.
  return [...new Map(all.map((refusal) => [refusal.fault, refusal])).values()];
}

/** What transformers makes of the fields of a config. `text` is the file, for the spelling of numbers. */
export function* fieldProblems(
  config: Config,
  text: string,
  catalogue: Catalogue,
  hasShapes: boolean,
): Iterable<Problem> {
  const { path: file, value } = config;
  const hasConfigCode = !!asObject(value.auto_map)?.AutoConfig;
  const hasCode = hasConfigCode || hasRemoteCode(config);
  const isNewer = isLaterRelease(value.transformers_version, newestRelease('transformers'));
  const entry = catalogue.entry(asString(value.model_type) ?? '');
  if (!value.model_type && !value._class_name && !hasConfigCode) {
    yield {
      subject: 'model_type',
      severity: 'warning',
      message: 'config.json has no model_type, so the Auto classes of transformers cannot tell which model it is',
      help: 'restore model_type from the source model',
      at: { file },
    };
  }
  if (value.model_type && !entry && !hasCode) yield* unknownType(config, catalogue, isNewer);
  if (!entry?.config || (hasCode && !catalogue.isSupplied(entry))) return yield* guesses(config);

  const className = architectureOf(config);
  const isForeign = className !== undefined && !classMeant(entry, className);
  const refusals = refusalsOf(config, text, entry, catalogue);
  const isBuilt = refusals.every(({ when }) => when);
  for (const { key, fault, help, when, restsOnDefault, skewsShapes } of refusals) {
    if ((when === 'use' && !isBuilt) || (restsOnDefault && hasShapes)) continue;
    const mayLoadWhereMeant = isNewer || isForeign || (when === 'strict' && !isSavedBy5(config));
    yield {
      subject: keyText(key),
      severity: mayLoadWhereMeant ? 'warning' : 'error',
      message: `${fault}, ${isNewer ? `so transformers ${newestRelease('transformers')} fails on it` : EFFECTS[when ?? 'always']}`,
      help,
      at: { file, key, on: 'value' },
      explains: skewsShapes && !when ? [{ about: 'shape' }, { about: 'size' }] : [],
    };
  }
}
