import { defineCheck, fails, loadsWrong } from '../../engine/check.js';
import type { CatalogueDiff } from '../../expect/by-catalogue.js';
import { typeOf } from '../../formats/config.js';
import { templateOf } from '../../tensors/parameters.js';
import { nameList } from '../../util/ranges.js';
import { count, shorten } from '../../util/words.js';
import { causeFix } from './cause-fix.js';
import { catalogueDiff, readConfig } from './facts.js';
import { misnamedTensors } from './rules.js';
import { causeAdvice, causeLine, causeText, typeLine } from './wording.js';

const MIN_KINDS = 4;
const ALL_DIFFERENCES = (['missing', 'unexpected', 'shape', 'size'] as const).map((about) => ({ about }));

/** Missing, unexpected and mismatched keys, each of several kinds: no single wrong field does that. */
const differsThroughout = ({ missingKeys, unexpected, mismatches }: CatalogueDiff): boolean =>
  [missingKeys, unexpected, mismatches].every(
    (differences) => new Set(differences.flatMap(({ tensors }) => tensors.map(templateOf))).size >= MIN_KINDS,
  );

/** Missing and unexpected keys together, most likely because the tensors are another architecture's. */
export const otherArchitecture = defineCheck({
  rule: misnamedTensors,
  what: 'tensor names against the model type',
  impacts: [loadsWrong('own')],
  needs: { config: readConfig, catalogueDiff },
  *run({ config, catalogueDiff }) {
    const { match, missingKeys, gaps, unexpected } = catalogueDiff;
    const [first] = unexpected;
    const absent = [...missingKeys, ...gaps];
    if (!first || !absent.some(({ isCertain }) => isCertain)) return;
    const { className, expectedTensors } = match.expectation;
    const [tensors, { cause }] = [unexpected.flatMap((difference) => difference.tensors), first];
    if (cause?.code === 'type') {
      yield {
        subject: 'names',
        message: `${causeText(config, cause)}: ${className} has no place for ${count(tensors.length, 'tensor')}, and fills ${count(match.missing.length, 'other')} with random weights`,
        help: causeAdvice(config, cause),
        at: causeLine(config, cause),
        fix: causeFix(config, cause),
        tensors,
        explains: ALL_DIFFERENCES,
      };
    } else if (
      !cause &&
      match.missing.length * 2 > expectedTensors.size &&
      match.unexpected.length * 2 > match.placements.length
    ) {
      const example = (unexpected.find(({ name }) => /\.\d+\./.test(name)) ?? first).name;
      yield {
        subject: 'names',
        message: `model_type is ${typeOf(config)}, but most tensors are not those of ${className}, so the loader leaves the model random; the names are like ${shorten(example, 120)}`,
        help: 'convert the names to those of the library, or correct model_type and architectures',
        at: typeLine(config),
        tensors,
        explains: ALL_DIFFERENCES,
      };
    } else if (differsThroughout(catalogueDiff)) {
      const missing = absent.flatMap((difference) => difference.tensors);
      yield {
        subject: 'names',
        message: `model_type is ${typeOf(config)}, but the tensors are not those of ${className}, so loading fails: it lacks ${nameList(missing, 1)}, has no place for ${nameList(tensors, 1)}, and gives other shapes to ${count(catalogueDiff.mismatches.length, 'tensor')}`,
        impacts: [fails('own')],
        help: 'restore the config.json that was saved with these weights',
        at: typeLine(config),
        tensors: [...tensors, ...missing, ...catalogueDiff.mismatches.flatMap((difference) => difference.tensors)],
        explains: ALL_DIFFERENCES,
      };
    }
  },
});
