// transformers 5 saves `rope_parameters`, and most guides still say to edit `rope_scaling` or `rope_theta`.
import type { Fields } from '../../data/fields.js';
import { defaultRopeBase } from '../../data/libraries.js';
import { asFloat, defineCheck, loadsWrong, type Problem, safeFix, valueAt } from '../../engine/check.js';
import { builtInConfig } from '../../facts/model-config.js';
import { type Config, isSavedBy5 } from '../../formats/config.js';
import { asObject, type JsonObject } from '../../formats/json/json.js';
import { nearest } from '../../util/nearest.js';
import { quoted } from '../../util/words.js';
import { addBeside } from '../edits.js';
import { isMainOfTransformers, keyText } from './accepted.js';
import { invalidConfig } from './rules.js';
import { configSections } from './sections.js';

const FROM_5 = { since: '5.0' };

const typeOf = (settings: JsonObject): unknown => settings.rope_type ?? settings.type ?? 'default';

function* problemsIn(fields: Fields, config: Config): Iterable<Problem> {
  const [newer, older, top] = [
    fields.setting('rope_parameters'),
    fields.setting('rope_scaling'),
    fields.setting('rope_theta'),
  ];
  const [parameters, scaling = {}] = [asObject(newer.stated), asObject(older.stated)];
  if (!parameters) return;
  const { rope_theta: base } = asObject(parameters.full_attention) ?? parameters;
  const usual = defaultRopeBase(fields.entry?.type);
  const isReplaced = Object.keys(scaling).length > 0 && usual !== undefined;
  const stated = (isReplaced ? scaling.rope_theta : undefined) ?? top.stated ?? undefined;
  const subject = keyText([...fields.key, 'rope spellings']);
  const ignored = (what: string, help: string, key = newer.key): Problem => ({
    subject,
    unproven: true,
    impacts: [loadsWrong('transformers', { ...FROM_5, does: `ignores ${what}` })],
    message: 'the rope settings are given in two spellings that disagree',
    help,
    at: { file: config.path, key },
  });
  if (isReplaced && stated === undefined && typeof base === 'number' && base !== usual) {
    const fix = addBeside(safeFix, config, fields.key, { rope_theta: asFloat(base) });
    yield {
      subject,
      impacts: [loadsWrong('transformers', { ...FROM_5, does: `takes a rope_theta of ${usual} in place of ${base}` })],
      message: `${keyText(older.key)} replaces the whole of rope_parameters, and has no rope_theta`,
      help: `move its keys into rope_parameters, or ${fix.title}`,
      fix,
      at: { file: config.path, key: older.key },
      explains: [{ about: 'target' }],
    };
  } else if (isReplaced && typeof base === 'number' && (stated ?? base) !== base) {
    yield ignored(`the rope_theta of ${base} in rope_parameters`, 'give both the value that you mean');
  } else if (isReplaced && ![typeOf(scaling), 'default'].includes(typeOf(parameters)) && typeOf(scaling) !== 'mrope') {
    yield ignored(
      `the ${quoted(typeOf(parameters))} scaling in rope_parameters`,
      'remove rope_scaling, or give both the same keys',
    );
  } else if (!isReplaced && typeof base === 'number' && typeof stated === 'number' && stated !== base) {
    const help = `if you mean ${stated}, set it in rope_parameters too; otherwise remove it`;
    yield { ...ignored(`${keyText(top.key)} and keeps ${base}`, help), at: valueAt(config, ...top.key) };
  } else if (!isReplaced && usual && base === undefined && stated === undefined && isSavedBy5(config)) {
    // A typo for it is a finding of its own.
    if (nearest('rope_theta', Object.keys(parameters))) return;
    yield {
      subject,
      unproven: true,
      impacts: [loadsWrong('transformers', { ...FROM_5, does: `takes ${usual}` })],
      message: `${keyText(newer.key)} has no rope_theta, though saving always writes one`,
      help: 'restore rope_theta from the source model',
      at: { file: config.path, key: newer.key },
    };
  }
}

export const ropeSpellings = defineCheck({
  rule: invalidConfig,
  what: 'the rope settings',
  impacts: [loadsWrong('transformers', FROM_5)],
  appliesTo: isMainOfTransformers,
  needs: { config: builtInConfig, sections: configSections },
  run: ({ config, sections }) =>
    sections.flatMap((fields) => (fields.entry?.config?.rope ? [...problemsIn(fields, config)] : [])),
});
