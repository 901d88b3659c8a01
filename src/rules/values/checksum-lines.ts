import { defineCheck, POLICY } from '../../engine/check.js';
import { deepReading } from '../../facts/deep/deep.js';
import { agree, count } from '../../util/words.js';
import { hashMismatch } from './rules.js';

export const checksumLines = defineCheck({
  rule: hashMismatch,
  what: 'the lines of SHA256SUMS',
  impacts: [POLICY],
  appliesTo: () => true,
  needs: { deep: deepReading },
  *run({ deep: { malformed } }) {
    if (!malformed) return;
    const { file, offsets } = malformed;
    yield {
      subject: 'unread lines',
      unproven: true,
      message: `${count(offsets.length, 'line')} of ${file.name} ${agree(offsets.length, 'is', 'are')} not a SHA-256 and a name, so no file is checked against ${agree(offsets.length, 'it', 'them')}`,
      help: 'write the file with sha256sum, as UTF-8',
      at: { file: file.path, offset: offsets[0] },
    };
  },
});
