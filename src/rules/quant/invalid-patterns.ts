import { defineCheck, fails, hasNamedTensors } from '../../engine/check.js';
import { pythonRefuses } from '../../formats/patterns.js';
import { agree, list, quoted } from '../../util/words.js';
import { NEEDS } from './facts.js';
import { quantConfigMismatch } from './rules.js';

/** Entries that the loader compiles as patterns, and cannot. */
export const invalidPatterns = defineCheck({
  rule: quantConfigMismatch,
  what: 'the patterns of the quantization config',
  impacts: [fails('transformers')],
  appliesTo: (checkpoint) => hasNamedTensors(checkpoint) && checkpoint.loader === 'transformers',
  needs: NEEDS,
  *run({ tensors: { quantization } }) {
    if (!quantization) return;
    const { file, key, patterns = [] } = quantization;
    const refused = patterns.filter(({ source }) => pythonRefuses(source));
    const [first] = refused;
    if (!first) return;
    const sources = refused.map(({ source }) => quoted(source));
    // The usual mistake is a shell wildcard.
    const meant = first.source.replaceAll('.', '\\.').replace(/\*+/g, '.*');
    const isWildcard = /^[\w.*-]+$/.test(first.source);
    yield {
      subject: 'refused pattern',
      message: `${list(sources, 2)} in ${first.key[0]} ${agree(sources.length, 'is no regular expression', 'are no regular expressions')} that Python accepts, so the loader fails when it matches the modules`,
      help: isWildcard
        ? `write it as a pattern, such as ${JSON.stringify(`${meant}$`)}`
        : 'fix the pattern, or name the modules in full',
      at: { file, key: [...key, ...first.key], on: typeof first.key.at(-1) === 'number' ? 'value' : 'key' },
    };
  },
});
