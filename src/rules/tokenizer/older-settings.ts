import { classFeature, isGenericTokenizer, withoutFast } from '../../data/libraries.js';
import { defineCheck, type Impact, loadsWrong, type Problem } from '../../engine/check.js';
import type { Fact } from '../../facts/context.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { AFTER_TYPE, BEFORE_5, impactIn, olderCheck, releasesBefore } from '../config/older.js';

/** In transformers 4 these classes replace the post-processor of tokenizer.json; the value is the default of `add_bos_token`. */
const ADDS_BOS = new Map([
  ['LlamaTokenizer', true],
  ['CodeLlamaTokenizer', true],
  ['GemmaTokenizer', true],
  ['CohereTokenizer', true],
  ['GPTNeoXTokenizer', false],
]);
/** With `add_prefix_space` set, transformers 4 builds these from the SentencePiece model, which 5 does not save. */
const FROM_PIECES = new Map([
  ['LlamaTokenizer', 'tokenizer.model'],
  ['T5Tokenizer', 'spiece.model'],
]);

const FAILS = 'cannot load the tokenizer';

const folderNames: Fact<readonly string[]> = ({ folder }) => folder.names;

export const olderTokenizer = defineCheck({
  ...olderCheck,
  what: 'the settings of the tokenizer',
  needs: { tokenizer, folderNames },
  *run({ tokenizer: { chosen, settings, settingsFile, json, special }, folderNames }) {
    const name = withoutFast(chosen.name);
    const problem = (
      field: string,
      message: string,
      impact: Impact,
      help: string,
      file = settingsFile.path,
    ): Problem => ({
      ...AFTER_TYPE,
      subject: field,
      impacts: [impact],
      message,
      help,
      at: { file, key: [field] },
    });
    if (Array.isArray(settings.extra_special_tokens)) {
      const help = 'rename the key to additional_special_tokens, which every release reads';
      yield problem('extra_special_tokens', 'extra_special_tokens is a list', impactIn(BEFORE_5, FAILS), help);
    }
    if (chosen.isRemote) return;
    const lacking = releasesBefore(classFeature(name));
    if (chosen.namedIn && lacking) {
      const inputs = settings.model_input_names ? '' : ', and model_input_names to ["input_ids", "attention_mask"]';
      const help =
        isGenericTokenizer(name) || chosen.facts?.isFast
          ? `set tokenizer_class to "PreTrainedTokenizerFast"${inputs}`
          : 'require a release of transformers that has it';
      yield problem(
        'tokenizer_class',
        `older releases have no class ${name}`,
        impactIn(lacking, FAILS),
        help,
        chosen.namedIn,
      );
    }
    // Only transformers 5 writes `backend`, and only it leaves these settings to tokenizer.json.
    if (!json || !settings.backend) return;
    const pieces = FROM_PIECES.get(name);
    if (pieces && settings.add_prefix_space != null && !folderNames.includes(pieces)) {
      const help = `add ${pieces}, or remove the key if it is true`;
      yield problem(
        'add_prefix_space',
        `add_prefix_space is set and there is no ${pieces}`,
        impactIn(BEFORE_5, FAILS),
        help,
      );
    }
    const addsBos = ADDS_BOS.get(name);
    if (addsBos === undefined) return;
    for (const role of ['bos', 'eos']) {
      const field = `add_${role}_token`;
      const wanted = json.framing.some(({ isBefore }) => isBefore === (role === 'bos'));
      if ((settings[field] ?? (role === 'bos' && addsBos)) === wanted || !special.has(`${role}_token`)) continue;
      const message = `${field} is not set to ${wanted}, as the post-processor of tokenizer.json has it`;
      const does = wanted ? `leaves the ${role} token out of every text` : `adds the ${role} token to every text`;
      yield problem(field, message, impactIn(BEFORE_5, does, loadsWrong), `set ${field} to ${wanted}`);
    }
  },
});
