import { newestName } from '../../data/releases.js';
import { defineCheck, fails, safeFix, setKey } from '../../engine/check.js';
import { type Converted, converted } from '../../expect/convert/converted.js';
import { asObject } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import { CONVERTER, convertCheck } from './facts.js';

/** The value that transformers uses, from the place where it keeps it. */
function valueFor(key: string, { value }: Converted): unknown {
  const rope = asObject(value('rope_parameters'));
  if (key === 'n_ctx') return value('n_positions');
  if (key === 'rope_theta') return rope?.rope_theta;
  return ['rotary_pct', 'partial_rotary_factor'].includes(key) ? rope && (rope.partial_rotary_factor ?? 1) : undefined;
}

export const keysInConverter = defineCheck({
  ...convertCheck,
  what: 'the fields that llama.cpp’s converter needs',
  needs: { converted },
  *run({ converted }) {
    const { config, facts, text, stated, isOfType } = converted;
    for (const names of isOfType ? (facts.keys ?? []) : []) {
      const [key] = names;
      const subject = `converter ${key}`;
      const older = facts.lostKeys?.includes(key) ? 'convert with transformers 4.57 installed' : undefined;
      if (names.every((name) => stated(name) === undefined)) {
        const value = valueFor(key, converted) ?? undefined;
        const setting = `set ${key} to ${value === undefined ? 'the value of the source model' : quoted(value)}`;
        yield {
          subject,
          message: `the config has no ${key}, for which ${CONVERTER} raises a KeyError`,
          help: older ? `${setting}, and ${older}` : setting,
          at: { file: config.path, key: text.key },
          fix: value === undefined ? undefined : safeFix(setting, setKey(config, [...text.key, key], value)),
        };
      } else if (older) {
        yield {
          subject: `${subject} dropped`,
          // It fails with that release alone.
          unproven: true,
          impacts: [fails('llama.cpp')],
          message: `${CONVERTER} needs ${key}, which ${newestName('transformers')} drops as it reads the config`,
          help: older,
          at: { file: config.path, key: [...text.key, key] },
        };
      }
    }
  },
});
