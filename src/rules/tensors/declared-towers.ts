import { defineCheck, loadsWrong } from '../../engine/check.js';
import { absentTowers } from '../../expect/siblings/components.js';
import { config, tensors } from '../../facts/basic.js';
import { architectureOf } from '../../formats/config.js';
import { comparison, hasKnownLoader, isDraft } from './facts.js';
import { missingComponent } from './rules.js';
import { TOWER_HELP } from './wording.js';

/** Where the catalogue does not cover a tower: one that no tensor seems to belong to. */
export const declaredTowers = defineCheck({
  rule: missingComponent,
  what: 'the towers that the config declares',
  impacts: [loadsWrong('own')],
  appliesTo: hasKnownLoader,
  needs: { config, tensors, comparison },
  *run({ config, tensors, comparison }) {
    if (isDraft(comparison, config, tensors) || comparison.basis === 'catalogue') return;
    if (comparison.catalogueDiff && architectureOf(config)?.endsWith('ForCausalLM')) return;
    const known = new Set(comparison.missingKeys.map(({ section }) => String(section)));
    const isKnown = (names: RegExp): boolean =>
      [...comparison.missingKeys, ...comparison.gaps].some(({ tensors: [name = ''] }) => names.test(name));
    for (const { key, names } of absentTowers(tensors, config)) {
      if (known.has(String(key)) || isKnown(names)) continue;
      const message = `the config declares ${key.join('.')}, but no tensor belongs to that tower, so transformers leaves it random`;
      yield { subject: key.join('.'), unproven: true, message, help: TOWER_HELP, at: { file: config.path, key } };
    }
  },
});
