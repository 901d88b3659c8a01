import { defineRule, oncePerFolder } from '../../engine/check.js';
import { catalogueOf } from '../../expect/model-class.js';
import { absentConfig } from '../../facts/absence.js';
import { miscasedFiles } from '../../facts/miscased.js';
import { countKeys, findDuplicateKeys } from '../../formats/json/position.js';
import { shorten } from '../../util/words.js';
import { nonObjectProblems, unreadableProblems } from '../small-files.js';
import { quotedArguments } from './diffusers.js';
import { fieldProblems } from './fields.js';

export const invalidConfig = defineRule({
  id: 'invalid-config',
  severity: 'error',
  needs: [],
  asks: { absence: absentConfig, catalogue: catalogueOf, miscased: miscasedFiles },
  appliesTo: oncePerFolder,
  docs: {
    summary: 'The loader cannot read `config.json`, or refuses what it says.',
    why: 'The loader builds the model from the config before it opens any weight.',
    reports: [
      'Invalid JSON, a byte-order mark or UTF-16, at its position; also in a `quantize_config.json` or the like that is in use.',
      'Weights with no config: an error under `--require weights`, and when the change deletes it or leaves it unstaged; otherwise a warning.',
      'A file of the model in the wrong case, such as `Config.json`: an error for the config, manifest or index that loading starts from; otherwise a warning.',
      'What transformers refuses for that model type, in towers too: a number as text, `32.0` for an integer, heads that do not divide, `layer_types` of the wrong length, an unknown activation, kind of layer, rope type or dtype, absent rope settings, a pad id outside the embedding.',
      'A `model_type` that is a slip for the type whose class `architectures` names.',
      'As warnings: what only transformers 5 refuses, in a config that 5 did not write; any refusal in a config from a version newer than the catalogue, or for a class that the library lacks; any other unknown `model_type`, or none; a number as text in a config of diffusers; duplicate keys.',
    ],
    allows: [
      'Bare `Infinity` and `NaN`, which Python reads and writes.',
      'Heads that do not divide the width, in types that take them, such as Qwen3.',
      'An absent `num_key_value_heads` whose default does not divide the heads, where headers show its true value.',
      'Any fields in a model with code of its own (`auto_map`). Only a width, depth or vocabulary size that is not a whole number warns.',
      'No config under `--require index`.',
    ],
  },
  *check({ checkpoint, configFiles = [], config, headers, absence, catalogue, miscased }) {
    const { loader, require } = checkpoint;
    for (const file of configFiles) {
      const { name, path, json } = file;
      yield* unreadableProblems(file, checkpoint);
      if (json?.value === undefined) continue;
      yield* nonObjectProblems(file);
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
    if (config && loader === 'transformers') {
      yield* fieldProblems(config, configFiles[0]?.json?.text ?? '', catalogue, Boolean(headers?.length));
    }
    if (config && loader === 'diffusers') yield* quotedArguments(config, catalogue);
    for (const { name, path, wanted, isNeeded } of miscased) {
      yield {
        subject: `${name} case`,
        severity: isNeeded ? undefined : 'warning',
        message: `${name} is in the wrong case: loaders look for ${wanted}, and do not find it on Linux or on the Hub`,
        help: `rename it to ${wanted}`,
        at: { file: path },
      };
    }
    if (miscased.some(({ wanted }) => wanted === absence?.name)) return;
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
