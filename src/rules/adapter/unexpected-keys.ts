import { type Description, defineFolderCheck, loadsWrong, valueAt } from '../../engine/check.js';
import { adapterContents, type Misnaming, omitter, tensorsOf } from '../../expect/adapter-modules.js';
import { adapterConfig, adapterFact } from '../../facts/adapter.js';
import { adaptsModules, PEFT_PREFIX } from '../../formats/adapter.js';
import { decideEach } from '../../formats/patterns.js';
import { groupBy } from '../../util/collections.js';
import { count, shorten } from '../../util/words.js';
import { misnamingFix } from './renames.js';
import { invalidAdapter } from './rules.js';
import { targetsFix } from './targets-fix.js';
import { modulesText, RESTORE_CONFIG, SAVE_AGAIN } from './wording.js';

const misnamings = (adapterName = ''): Record<Misnaming, Description> => ({
  wrapper: {
    message: 'the name of a wrapper from training left in, so peft does not apply them',
    help: 'unwrap the model before saving, or rename the tensors',
    // Any checkpoint can have these, so the general finding leads.
    stage: 'values',
    about: 'wrapper',
  },
  'no prefix': {
    unproven: true,
    message: `no "${PEFT_PREFIX}" in front, so PeftModel does not apply them; load_adapter of transformers does`,
    help: `put "${PEFT_PREFIX}" before each name`,
  },
  'doubled prefix': {
    message: `"${PEFT_PREFIX}" more than once, so peft does not apply them`,
    help: `keep one "${PEFT_PREFIX}" in each name; it doubles when get_peft_model() is called on a PeftModel`,
  },
  'adapter name': {
    message: 'the name of the adapter left in, so peft does not apply them',
    help: `take ".${shorten(adapterName, 40)}" out of each name, or ${SAVE_AGAIN} and not from state_dict()`,
    about: 'unexpected',
  },
});

/** Tensors that peft drops, for their names or because the config leaves their modules out. */
export const unexpectedKeys = defineFolderCheck({
  rule: invalidAdapter,
  what: 'whether the adapter’s modules are targeted',
  impacts: [loadsWrong('peft')],
  needs: { adapter: adapterFact, config: adapterConfig, contents: adapterContents },
  *run({ adapter, config, contents: { modules, whole, misnamed, adapterName, at } }) {
    if (!adaptsModules(config.method)) return;
    const [other] = whole.values();
    if (!modules.length && other && !config.savedModules.length && !config.value.trainable_token_indices) {
      yield {
        subject: 'names',
        message: `no tensor is named as those of ${config.method} are, so peft applies nothing; the names are like ${shorten(other.name, 120)}`,
        help: `${SAVE_AGAIN}, or correct peft_type`,
        at,
      };
    }
    for (const [subject, tensors] of misnamed) {
      const { message, ...rest } = misnamings(adapterName)[subject];
      const sentence = `${count(tensors.length, 'tensor has', 'tensors have')} ${message} (${shorten(tensors[0] ?? '', 120)})`;
      yield { ...rest, ...misnamingFix(subject, adapter, adapterName), subject, message: sentence, tensors, at };
    }
    const omittedBy = omitter(config);
    const { answers, undecided } = decideEach(modules, ({ name }) => omittedBy(name));
    if (undecided) yield { unread: undecided };
    for (const [field, omitted] of groupBy(modules, (module) => answers.get(module))) {
      if (!field) continue;
      const fix = targetsFix(config, field, omitted, modules);
      // An entry may match modules with no tensors as well, which only these leave as they are.
      const startsAsIdentity = [undefined, true, 'gaussian'].includes(config.value.init_lora_weights as string);
      yield {
        subject: field,
        message: `${field} leaves out ${modulesText(omitted)}, so peft drops the trained tensors of ${count(omitted.length, 'module')}`,
        help: fix?.title ?? RESTORE_CONFIG,
        fix: startsAsIdentity ? fix : undefined,
        at: valueAt(config, field),
        tensors: tensorsOf(omitted),
      };
    }
  },
});
