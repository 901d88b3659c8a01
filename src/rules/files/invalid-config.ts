import { shorten } from '../../base/words.js';
import { absentConfig } from '../../folder/absence.js';
import type { Config } from '../../folder/facts.js';
import { textSection } from '../../formats/config.js';
import { asObject, isObject } from '../../formats/json/json.js';
import { countKeys, findDuplicateKeys } from '../../formats/json/position.js';
import { jsonFileProblems } from '../json-file.js';
import { defineRule, oncePerFolder, type Problem } from '../rule.js';

const COUNTS = ['num_hidden_layers', 'hidden_size', 'vocab_size'];

// JSON.stringify would give Infinity as null.
const written = (value: unknown): string => (typeof value === 'string' ? `"${value}"` : String(value));

function* fieldProblems(config: Config): Iterable<Problem> {
  const { path: file, value } = config;
  if (!value.model_type && !value._class_name && !asObject(value.auto_map)?.AutoConfig) {
    yield {
      subject: 'model_type',
      severity: 'warning',
      message: 'config.json has no model_type, so the Auto classes of transformers cannot tell which model it is',
      help: 'restore model_type from the source model',
      at: { file },
    };
  }
  const text = textSection(config);
  const isWrong = (own: unknown): boolean =>
    typeof own === 'string' || (typeof own === 'number' && !Number.isInteger(own));
  for (const name of COUNTS.filter((own) => isWrong(text.value[own]))) {
    yield {
      subject: name,
      severity: 'warning',
      message: `${name} is ${shorten(written(text.value[name]), 40)}, not a whole number, so the model cannot be built`,
      help: 'write it as an integer, with no quotes',
      at: { file, key: [...text.key, name], on: 'value' },
    };
  }
}

export const invalidConfig = defineRule({
  id: 'invalid-config',
  severity: 'error',
  needs: [],
  asks: { absence: absentConfig },
  appliesTo: oncePerFolder,
  docs: {
    summary: '`config.json` cannot be read as the loader reads it.',
    why: 'The loader builds the model from the config before it opens any weight.',
    reports: [
      'Invalid JSON, a byte-order mark or UTF-16, at its position; also in a `quantize_config.json` or the like that is in use.',
      'Weights with no config: an error under `--require weights`, and when the change deletes it or leaves it unstaged; otherwise a warning.',
      'As warnings: no `model_type`, a size that is not a whole number, duplicate keys.',
    ],
    allows: ['Bare `Infinity` and `NaN`, which Python reads and writes.', 'No config under `--require index`.'],
  },
  *check({ checkpoint, configFiles = [], config, absence }) {
    const { loader, require } = checkpoint;
    for (const file of configFiles) {
      const { name, path, json } = file;
      yield* jsonFileProblems(file, checkpoint);
      if (json?.value === undefined) continue;
      if (!isObject(json.value)) {
        yield { subject: name, message: `${name} is not a JSON object`, help: 'restore the file', at: { file: path } };
      }
      const [duplicate] = findDuplicateKeys(json.text, countKeys(json.value));
      if (duplicate) {
        yield {
          subject: `${name} duplicates`,
          severity: 'warning',
          message: `${name} has the duplicate key ${shorten(duplicate.key, 80)}: the last one silently wins`,
          help: 'keep one of them',
          at: { file: path, offset: duplicate.offset, length: duplicate.length },
        };
      }
    }
    if (config && loader === 'transformers') yield* fieldProblems(config);
    if (absence && require === 'index') yield { skipped: `whether ${absence.name} exists: only the index is required` };
    else if (absence) {
      yield {
        subject: 'absent',
        severity: absence.proof ? undefined : 'warning',
        message: `there is no ${absence.name} beside the weights, and ${loader} cannot build the model without one`,
        help: `add the ${absence.name} that was saved with them`,
        lacks: [absence.name],
      };
    }
  },
});
