import type { Catalogue } from '../../data/catalogue.js';
import { type Entry, memberOf } from '../../data/entry.js';
import { type Fields, fieldsOf } from '../../data/fields.js';
import { newestRelease } from '../../data/releases.js';
import { defineCheck, fails, type Impact, type Problem, safeFix, valueAt } from '../../engine/check.js';
import { comparisonOf } from '../../expect/compare.js';
import { allDifferences } from '../../expect/comparison.js';
import { type ExpectedTensor, expectationOf } from '../../expect/expectation.js';
import { catalogueOf, classMeant, isNewerThanData } from '../../expect/model-class.js';
import { configFiles, headers } from '../../facts/basic.js';
import { modelConfig } from '../../facts/model-config.js';
import { padIdOf, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { architectureOf, type Config, isSavedBy5, textSection } from '../../formats/config.js';
import { asString } from '../../formats/json/json.js';
import type { Tokens } from '../../formats/tokenizer/tokens.js';
import { quoted } from '../../util/words.js';
import { numberIn, setTo } from '../edits.js';
import { causeFix } from '../tensors/cause-fix.js';
import { acceptedBy, hasOwnCode, isMainOfTransformers, keyText, type Refusal } from './accepted.js';
import { kindRefusals } from './kinds.js';
import { nameRefusals } from './names.js';
import { ropeRefusals } from './rope.js';
import { invalidConfig } from './rules.js';
import { knownSections } from './sections.js';
import { sizeRefusals } from './sizes.js';

const COUNTS = ['num_hidden_layers', 'hidden_size', 'vocab_size'];

/** All that can be said with no knowledge of the type. */
function* nonIntegerSizes(config: Config): Iterable<Problem> {
  const { key, value } = textSection(config);
  for (const name of COUNTS) {
    const size = value[name];
    if (typeof size !== 'string' && (typeof size !== 'number' || Number.isInteger(size))) continue;
    yield {
      subject: name,
      unproven: true,
      message: `${name} is ${quoted(size)}, not a whole number, so the model cannot be built`,
      help: 'write it as an integer, with no quotes',
      at: valueAt(config, ...key, name),
      fix: Number.isInteger(numberIn(size)) ? setTo(safeFix, config, [...key, name], numberIn(size)) : undefined,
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

/** `text` is the file, for the spelling of numbers. */
function refusalsOf(config: Config, text: string, entry: Entry, catalogue: Catalogue, tokens?: Tokens): Refusal[] {
  const whole = fieldsOf(entry, config.value, catalogue);
  const sections = knownSections(whole);
  const className = classMeant(entry, architectureOf(config) ?? '') ?? '';
  const ignored = memberOf(acceptedBy(whole).ignoredBy, className) ?? [];
  const refusalsIn = (fields: Fields): Refusal[] =>
    [...nameRefusals(fields), ...ropeRefusals(fields), ...sizeRefusals(fields)].filter(
      ({ reading }) => !reading || (!ignored.includes(reading) && buildsTower(className, whole, fields)),
    );
  const all = [...kindRefusals(sections, text, tokens), ...sections.flatMap(refusalsIn)];
  // In an older, flat layout, a field belongs to the config and to its text section as well.
  return [...new Map(all.map((refusal) => [refusal.message, refusal])).values()];
}

const isPerhapsAdded = ({ mayBeNew = false }: Refusal, config: Config): boolean => mayBeNew && isNewerThanData(config);

function impactOf(refusal: Refusal, config: Config): Impact {
  const { when } = refusal;
  if (isPerhapsAdded(refusal, config))
    return fails('transformers', { since: newestRelease('transformers'), does: 'fails on it' });
  if (when === 'strict')
    return fails('transformers', {
      since: '5.0',
      isAdvisory: !isSavedBy5(config) && !refusal.isRare,
      does: 'refuses the config',
    });
  return fails('transformers', {
    does: when ? 'loads the model, and fails on its first input' : 'cannot build the model',
  });
}

export const configFields = defineCheck({
  rule: invalidConfig,
  what: 'the fields of the config',
  impacts: [fails('transformers')],
  appliesTo: isMainOfTransformers,
  needs: { config: modelConfig, configFiles, catalogue: catalogueOf },
  optional: { headers, comparison: comparisonOf, tokenizer },
  *run({ config, configFiles: [file], catalogue, headers, comparison, tokenizer }) {
    const entry = catalogue.entry(asString(config.value.model_type) ?? '');
    if (!entry?.config || (hasOwnCode(config) && !catalogue.isSupplied(entry))) return yield* nonIntegerSizes(config);
    const className = architectureOf(config);
    const isUnknownClass = className !== undefined && !classMeant(entry, className);
    const refusals = refusalsOf(config, file?.json?.text ?? '', entry, catalogue, tokenizer?.tokens);
    const isBuilt = refusals.every(({ when }) => when);
    const differences = comparison ? allDifferences(comparison) : [];
    const fitsTensors = Boolean(comparison?.catalogueDiff) && !differences.length;
    const evidence = { config, fitsTensors, padId: padIdOf(tokenizer) };
    for (const refusal of refusals) {
      const { key, about = key, message, help, when, restsOnDefault, skewsShapes } = refusal;
      if ((when === 'use' && !isBuilt) || (restsOnDefault && comparison?.mismatches.length)) continue;
      // It takes the place of the finding on the shapes, and so has its fix.
      const byShapes = skewsShapes && !when ? causeFix(config, comparison?.mismatches[0]?.cause) : undefined;
      yield {
        subject: keyText(about.map((step) => (typeof step === 'number' ? '*' : step))),
        impacts: [impactOf(refusal, config)],
        // Tensors that were made for the default were never run, so nobody depends on them.
        unproven: isUnknownClass || isPerhapsAdded(refusal, config) || Boolean(restsOnDefault && headers?.length),
        message,
        help: byShapes ? `${byShapes.title}, or ${help}` : help,
        fix: byShapes ?? refusal.fix?.(evidence),
        at: valueAt(config, ...key),
        explains: [
          ...(skewsShapes && !when ? ([{ about: 'shape' }, { about: 'size' }] as const) : []),
          ...(key.at(-1) === 'tie_word_embeddings' ? [{ about: 'missing', tensors: ['lm_head'] } as const] : []),
        ],
      };
    }
  },
});
