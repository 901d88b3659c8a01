import { defineCheck, fails, hasNamedTensors, unsafeFix } from '../../engine/check.js';
import { asStrings } from '../../formats/json/json.js';
import { pythonRefuses } from '../../formats/patterns.js';
import { agree, list, quoted } from '../../util/words.js';
import { setTo } from '../edits.js';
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
    const { file, key, settings, patterns = [] } = quantization;
    const refused = patterns.filter(({ source }) => pythonRefuses(source));
    const [first] = refused;
    if (!first) return;
    const sources = refused.map(({ source }) => quoted(source));
    // The usual mistake is a shell wildcard.
    const meant = `${first.source.replaceAll('.', '\\.').replace(/\*+/g, '.*')}$`;
    const isWildcard = /^[\w.*-]+$/.test(first.source);
    const [field = '', position] = first.key;
    const entry = typeof position === 'number' ? asStrings(settings[field])[position] : undefined;
    yield {
      subject: 'refused pattern',
      items: refused.map(({ source }) => source),
      message: `${list(sources, 2)} in ${first.key[0]} ${agree(sources.length, 'is no regular expression', 'are no regular expressions')} that Python accepts, so the loader fails when it matches the modules`,
      help: isWildcard
        ? `write it as a pattern, such as ${JSON.stringify(meant)}`
        : 'fix the pattern, or name the modules in full',
      fix:
        isWildcard && entry?.endsWith(first.source)
          ? setTo(unsafeFix, { path: file }, [...key, ...first.key], entry.slice(0, -first.source.length) + meant)
          : undefined,
      at: { file, key: [...key, ...first.key], on: typeof first.key.at(-1) === 'number' ? 'value' : 'key' },
    };
  },
});
