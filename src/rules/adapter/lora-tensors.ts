import { defineFolderCheck, loadsWrong, safeFix, unsafeFix, valueAt } from '../../engine/check.js';
import { type AdaptedModule, adapterContents, factorsOf, tensorsOf } from '../../expect/adapter-modules.js';
import { adapterConfig } from '../../facts/adapter.js';
import { unique } from '../../util/collections.js';
import { agree, count } from '../../util/words.js';
import { flagIn, setTo } from '../edits.js';
import { invalidAdapter } from './rules.js';
import { modulesText, SAVE_AGAIN } from './wording.js';

/** Flags that give each module one more tensor. */
const EXTRAS = [
  { flag: 'use_dora', members: ['lora_magnitude_vector', 'lora_magnitude_vector.weight'] },
  { flag: 'lora_bias', members: ['lora_B.bias'] },
] as const;

export const loraTensors = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the tensors of each LoRA module',
  impacts: [loadsWrong('peft')],
  needs: { config: adapterConfig, contents: adapterContents },
  *run({ config, contents: { modules, at } }) {
    if (config.method !== 'LORA') return;
    const missingFrom = (module: AdaptedModule): string[] => {
      const { a, b, nameOfA, nameOfB } = factorsOf(module);
      return [...(a ? [] : [nameOfA]), ...(b ? [] : [nameOfB])];
    };
    const unpaired = modules.filter((module) => missingFrom(module).length);
    if (unpaired.length) {
      yield {
        subject: 'pairs',
        message: `${modulesText(unpaired)} ${agree(unpaired.length, 'has', 'have')} no ${unique(unpaired.flatMap(missingFrom)).join(' or ')}, so that factor is left untrained`,
        help: SAVE_AGAIN,
        tensors: tensorsOf(unpaired),
        at,
      };
    }
    for (const { flag, members } of EXTRAS) {
      const isOn = Boolean(config.value[flag]);
      const odd = modules.filter((module) => members.some((member) => module.members.has(member)) !== isOn);
      if (!odd.length) continue;
      const isConfigWrong = odd.length === modules.length;
      // To Python, "false" is true.
      const isQuoted = flagIn(config.value[flag]) === false;
      const where = isConfigWrong ? count(odd.length, 'module') : modulesText(odd);
      yield {
        subject: flag,
        about: isOn ? undefined : 'unexpected',
        message: isOn
          ? `${flag} is on, but there is no ${members[0]} for ${where}, so peft leaves it untrained`
          : `${flag} is off, so peft silently drops the ${members[0]} of ${where}`,
        help: isConfigWrong
          ? `set ${flag} to ${!isOn}, if that is how it was trained; or else ${SAVE_AGAIN}`
          : SAVE_AGAIN,
        // Turning off one that is really on would hide the loss of those tensors.
        fix:
          isConfigWrong && (!isOn || isQuoted) ? setTo(isOn ? safeFix : unsafeFix, config, [flag], !isOn) : undefined,
        at: isConfigWrong ? valueAt(config, flag) : at,
        tensors: tensorsOf(odd),
      };
    }
  },
});
