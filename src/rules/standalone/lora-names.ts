import { releasesOfFate } from '../../data/lora-forms.js';
import { breaksSomeUses, defineCheck, fails, type Impact, loadsWrong, type Outcome } from '../../engine/check.js';
import { files } from '../../facts/basic.js';
import type { Facts } from '../../facts/checkpoint.js';
import { DIFFUSERS_LORA } from '../../facts/standalone.js';
import { type LoraModule, tensorsIn } from '../../formats/lora-names.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { agree } from '../../util/words.js';
import { invalidAdapter } from '../adapter/rules.js';
import { onlyAmong, renameTensors } from '../renames.js';
import { isLora, loraModules, modulesText } from './facts.js';
import { FAMILIES, type Family } from './lora-forms.js';

function impactsOf({ id, isForOthers }: Family, form: string): Impact[] {
  const impacts = [
    ...releasesOfFate(`${id}/${form}`, 'refuses').map((range) =>
      fails('diffusers', { ...range, does: 'refuses the file' }),
    ),
    ...releasesOfFate(`${id}/${form}`, 'drops').map((range) =>
      loadsWrong('diffusers', { ...range, does: 'does not apply those tensors' }),
    ),
  ];
  // A release that takes no file of the family is not worth naming for each form.
  const [first] = form === 'plain' ? [] : releasesOfFate(`${id}/plain`, 'loads');
  return impacts.map((impact) => ({
    ...impact,
    ...(first?.since && impact.before === first.since && { does: undefined }),
    // What only older releases mind concerns only those who name one.
    ...(isForOthers && !impact.before && { isAdvisory: true }),
  }));
}

/** Names that only a model of diffusers has. Other trainers' files without a part have converters of their own. */
const BARE_UNET = /^(base_model\.model\.)?((down|up)_blocks|mid_block)\./;
const BARE_TRANSFORMER = /^(base_model\.model\.)?(single_)?transformer_blocks\./;

function withoutFamily(modules: readonly LoraModule[], facts: Pick<Facts, 'checkpoint' | 'files'>): Outcome {
  const file = nameOf(facts.checkpoint.path);
  const isBare = ({ name, members }: LoraModule): boolean =>
    members.has('lora_A.weight') &&
    (BARE_UNET.test(name) || (DIFFUSERS_LORA.test(file) && BARE_TRANSFORMER.test(name)));
  const bare = modules.find(isBare);
  if (!bare) return { unread: 'their form is not one that shard-lint has tried on diffusers', isUnlearnt: true };
  const part = BARE_UNET.test(bare.name) ? 'unet' : 'transformer';
  const isWrapped = bare.name.startsWith('base_model.');
  const prefixed = onlyAmong(
    tensorsIn(modules.filter(({ down, up }) => down ?? up)),
    (name) => `${part}.${name.replace(/^base_model\.model\./, '')}`,
  );
  return {
    // It loads into the part alone as it is, and the weights of a PEFT adapter must stay so.
    ...(!file.startsWith('adapter_model') &&
      renameTensors(facts, { title: `start each name with "${part}."`, safety: 'unsafe' }, prefixed)),
    subject: 'no-part',
    impacts: [breaksSomeUses('diffusers')],
    message: `no name starts with "${part}.", so a pipeline's load_lora_weights applies nothing, or fails`,
    help: `${isWrapped ? 'replace "base_model.model." with' : 'start each name with'} "${part}.", or load the file with ${part}.load_lora_adapter(…, prefix=${isWrapped ? '"base_model.model"' : 'None'})`,
    tensors: tensorsIn(modules),
  };
}

export const loraNames = defineCheck({
  rule: invalidAdapter,
  what: 'whether diffusers converts the names of the LoRA',
  impacts: [fails('diffusers')],
  appliesTo: isLora,
  needs: { modules: loraModules, files },
  *run(facts) {
    const { modules } = facts;
    if (!modules.length) return;
    const family = FAMILIES.find(({ fits }) => fits(modules));
    if (!family) return yield withoutFamily(modules, facts);
    const names = new Set(namesOf(modules));
    for (const [form, alike] of groupBy(modules, (module) => family.forms.find(({ has }) => has(module, names)))) {
      const impacts = impactsOf(family, form?.id ?? 'plain');
      // What is left over need not be plain: it may be a text encoder's, or an alpha.
      if (!impacts.length || (!form && !alike.some(({ down }) => down))) continue;
      const { renaming } = form ?? {};
      yield {
        ...(renaming && renameTensors(facts, { title: renaming.title, safety: 'safe' }, renaming.nameOf)),
        subject: form?.id ?? 'plain',
        impacts,
        message: `${modulesText(alike)} ${agree(alike.length, 'has', 'have')} ${form?.what ?? "another trainer's names"}`,
        help: form?.help ?? 'use a newer diffusers',
        tensors: tensorsIn(alike),
      };
    }
  },
});
