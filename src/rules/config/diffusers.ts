import { memberOf } from '../../data/entry.js';
import { defineFolderCheck, fails, valueAt } from '../../engine/check.js';
import { catalogueOf } from '../../expect/model-class.js';
import { modelConfig } from '../../facts/model-config.js';
import { asString } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import { unquoting } from '../edits.js';
import { keyText } from './accepted.js';
import { invalidConfig } from './rules.js';

const isQuotedNumber = (value: unknown): boolean => typeof value === 'string' && /^-?[\d.]+(e-?\d+)?$/i.test(value);

export const diffusersFields = defineFolderCheck({
  rule: invalidConfig,
  what: 'the fields of the config',
  impacts: [fails('diffusers')],
  appliesTo: ({ loader }) => loader === 'diffusers',
  needs: { config: modelConfig, catalogue: catalogueOf },
  *run({ config, catalogue }) {
    const { defaults } = catalogue.entry(asString(config.value._class_name) ?? '', 'diffusers') ?? {};
    for (const [name, stated] of Object.entries(config.value)) {
      if (typeof memberOf(defaults, name) !== 'number' || !isQuotedNumber(stated)) continue;
      yield {
        subject: name,
        // diffusers validates nothing, and fails only where it computes with the field.
        unproven: true,
        message: `${keyText([name])} is ${quoted(stated)}, not a number, and diffusers passes it to the model as text`,
        help: 'remove the quotes',
        at: valueAt(config, name),
        fix: unquoting(config, [name], stated),
      };
    }
  },
});
