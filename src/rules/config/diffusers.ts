import type { Catalogue } from '../../data/catalogue.js';
import { memberOf } from '../../data/entry.js';
import type { Problem } from '../../engine/problem.js';
import type { Config } from '../../formats/config.js';
import { asString } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import { keyText } from './accepted.js';

const isQuotedNumber = (value: unknown): boolean => typeof value === 'string' && /^-?[\d.]+(e-?\d+)?$/i.test(value);

/** diffusers validates nothing, and fails only where it computes with a field. So this is a warning. */
export function* quotedArguments({ path, value }: Config, catalogue: Catalogue): Iterable<Problem> {
  const { defaults } = catalogue.entry(asString(value._class_name) ?? '', 'diffusers') ?? {};
  for (const [name, stated] of Object.entries(value)) {
    if (typeof memberOf(defaults, name) !== 'number' || !isQuotedNumber(stated)) continue;
    yield {
      subject: name,
      severity: 'warning',
      message: `${keyText([name])} is ${quoted(stated)}, not a number, and diffusers passes it to the model as text`,
      help: 'remove the quotes',
      at: { file: path, key: [name], on: 'value' },
    };
  }
}
