import { memberOf } from '../../data/entry.js';
import { typeFeature } from '../../data/libraries.js';
import { newestName, releasesWith } from '../../data/releases.js';
import { defineCheck, fails, safeFix, valueAt } from '../../engine/check.js';
import { catalogueOf, ownersOf } from '../../expect/model-class.js';
import type { Fact } from '../../facts/context.js';
import { modelConfig } from '../../facts/model-config.js';
import { architectureOf } from '../../formats/config.js';
import { asObject, asString } from '../../formats/json/json.js';
import { nearest } from '../../util/nearest.js';
import { quoted } from '../../util/words.js';
import { setTo, typoFix } from '../edits.js';
import { BEFORE_5 } from '../older.js';
import { hasOwnCode, isMainOfTransformers, isNextVersion } from './accepted.js';
import { invalidConfig } from './rules.js';

/** For a `model_type` that the catalogue lacks: all its types, and those that have the class in `architectures`. */
const candidateTypes: Fact<{ all: readonly string[]; owners: string[] } | undefined> = async ({
  facts: { config },
  ask,
}) => {
  const catalogue = await ask(catalogueOf);
  const type = config?.value.model_type;
  if (!type || hasOwnCode(config) || catalogue.entry(asString(type) ?? '')) return undefined;
  // A type that was removed has a finding of its own.
  if (releasesWith('transformers', typeFeature(type))?.before) return undefined;
  const className = architectureOf(config) ?? '';
  const found = /^\w+$/.test(className) ? catalogue.search([`"${className}"`]) : [];
  const owners = found.map((entry) => entry.type).filter((name) => memberOf(catalogue.entry(name)?.classes, className));
  return { all: catalogue.types(), owners };
};

export const modelType = defineCheck({
  rule: invalidConfig,
  what: 'the model type',
  impacts: [fails('transformers')],
  appliesTo: isMainOfTransformers,
  needs: { config: modelConfig, catalogue: catalogueOf },
  optional: { candidates: candidateTypes },
  *run({ config, catalogue, candidates }) {
    const { model_type: type, _class_name: className, auto_map: code } = config.value;
    if (!type && !className && !asObject(code)?.AutoConfig) {
      const [owner, other] = hasOwnCode(config) ? [] : ownersOf(architectureOf(config) ?? '', catalogue);
      yield {
        subject: 'model_type',
        // transformers 4 guesses the type from the name of the folder.
        impacts: [fails('transformers', { since: '5.0' }), fails('transformers', { ...BEFORE_5, unproven: true })],
        unproven: !owner,
        message: 'config.json has no model_type, so the Auto classes of transformers cannot tell which model it is',
        help: owner ? `add "model_type": "${owner.type}"` : 'restore model_type from the source model',
        fix: owner && !other ? { ...setTo(safeFix, config, ['model_type'], owner.type), uncovers: true } : undefined,
        at: { file: config.path },
      };
    }
    if (!candidates) return;
    const text = asString(type) ?? '';
    const typo = nearest(text, candidates.owners);
    const meant = typo ?? candidates.owners[0] ?? nearest(text, candidates.all);
    // A new type comes with classes of its own, so the stamp makes no difference.
    const isTypo = typo !== undefined && !isNextVersion(text, typo);
    const unless = 'if it belongs to a newer version or another library, ignore this';
    yield {
      subject: 'model_type unknown',
      unproven: !isTypo,
      message: `model_type is ${quoted(type)}, which ${newestName('transformers')} does not know, and no auto_map brings its code`,
      help: isTypo
        ? `write it as "${typo}"`
        : `${meant ? `did you mean "${meant}"?` : 'restore it or its auto_map;'} ${unless}`,
      fix: isTypo ? typoFix(config, ['model_type'], type, candidates.owners) : undefined,
      at: valueAt(config, 'model_type'),
    };
  },
});
