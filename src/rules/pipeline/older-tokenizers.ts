import { classFeature, isGenericTokenizer, tokenizerClass } from '../../data/libraries.js';
import { supports } from '../../data/releases.js';
import { defineFolderCheck, fails, type Problem, safeFix, setKey, valueAt } from '../../engine/check.js';
import { indexedPipeline, type Part, type Pipeline } from '../../facts/pipeline.js';
import { withoutDvc } from '../../facts/roles.js';
import { list, shorten } from '../../util/words.js';
import { BEFORE_5, olderCheckOf } from '../older.js';
import { slowFilesFix } from '../tokenizer/older-edits.js';
import { olderTokenizerProblems } from '../tokenizer/older-settings.js';

// diffusers builds the very class that the index names. Without "Fast", that is a slow one in transformers 4, which
// never takes its vocabulary from tokenizer.json; and transformers 5 has no such suffix, and saves nothing else.

/** The classes that have files of their own only in transformers 4. */
const SLOW_FILES = new Map([['GemmaTokenizer', ['tokenizer.model']]]);

const does = 'cannot load the tokenizer';

function* slowClassProblems({ name, className, names, tokenizer }: Part, { file }: Pipeline): Iterable<Problem> {
  const facts = tokenizerClass(className);
  const isSlow = !className.endsWith('Fast') && !isGenericTokenizer(className) && facts?.isFast;
  const has = (wanted: string): boolean => names.some((each) => withoutDvc(each) === wanted);
  if (!isSlow || !has('tokenizer.json') || !supports('transformers', classFeature(className), '4.57')) return;
  const lacks = (SLOW_FILES.get(className) ?? facts.files ?? []).filter((wanted) => !has(wanted));
  if (!lacks.length) return;
  const fast = `${className}Fast`;
  const fix =
    (tokenizer && slowFilesFix(tokenizer, lacks)) ??
    safeFix(`write "${fast}" in model_index.json`, setKey(file, [name, 1], fast));
  yield {
    subject: `${name} vocabulary`,
    impacts: [fails('transformers', { ...BEFORE_5, does })],
    message: `${shorten(name, 60)} has no ${lacks.join(' or ')}, and ${className} does not read tokenizer.json in older releases`,
    help: `${fix.title}, or add ${list(lacks)} from the source model`,
    fix,
    at: valueAt(file, name, 1),
  };
}

function* settingProblems({ name, className, tokenizer }: Part): Iterable<Problem> {
  for (const problem of tokenizer ? olderTokenizerProblems(tokenizer, className) : [])
    yield { ...problem, subject: `${name} ${problem.subject}`, message: `in ${shorten(name, 60)}, ${problem.message}` };
}

export const olderPartTokenizers = defineFolderCheck({
  ...olderCheckOf('transformers'),
  what: 'the pipeline’s parts',
  needs: { pipeline: indexedPipeline },
  *run({ pipeline }) {
    for (const part of pipeline.parts) {
      if (part.kind !== 'tokenizer' || part.library !== 'transformers') continue;
      yield* slowClassProblems(part, pipeline);
      yield* settingProblems(part);
    }
  },
});
