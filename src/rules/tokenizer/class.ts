import { isKnownClass } from '../../data/libraries.js';
import { breaksSomeUses, defineFolderCheck, fails, loadsWrong } from '../../engine/check.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { quoted } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { ADVISORY_BEFORE_5 } from '../config/older.js';
import { invalidTokenizer } from './rules.js';

const GENERIC_ADVICE = 'set tokenizer_class to "PreTrainedTokenizerFast", which takes tokenizer.json as it is';

/** A special token that the class adds by itself and the vocabulary lacks: the class belongs to another family. */
function foreignDefault({ chosen, settings, special, tokens }: Tokenizer): string | undefined {
  const unset = Object.entries(chosen.facts?.defaults ?? {}).filter(
    ([role]) => !(role in settings) && !special.has(role),
  );
  return tokens.size === undefined ? undefined : unset.find(([, text]) => tokens.idOf(text) === undefined)?.[1];
}

export const tokenizerClass = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'the class of the tokenizer',
  impacts: [loadsWrong('own')],
  needs: { tokenizer },
  *run({ tokenizer }) {
    const { chosen, json, settingsFile, files } = tokenizer;
    const { name, namedIn, facts, rebuiltAs, isRemote } = chosen;
    if (isRemote) return;
    const isOtherKind = json?.kind && rebuiltAs?.kind && json.kind !== rebuiltAs.kind;
    const foreign = foreignDefault(tokenizer);
    if (namedIn === undefined) {
      // Old models are published with the vocabulary alone, and the class of their type fits it.
      const fits = facts?.files && !isOtherKind && !foreign;
      if (settingsFile.state !== 'absent' || !facts || fits || !files.some(({ state }) => state !== 'absent')) return;
      yield {
        subject: 'class',
        unproven: true,
        message:
          'there is no tokenizer_config.json, so the class and the special tokens are guessed from the model type',
        help: restoreAdvice('tokenizer_config.json'),
        lacks: ['tokenizer_config.json'],
      };
      return;
    }
    const at = { file: namedIn, key: ['tokenizer_class'], on: 'value' } as const;
    if (!isKnownClass(name)) {
      yield {
        subject: 'class',
        impacts: [
          fails('transformers', { ...ADVISORY_BEFORE_5, does: 'fails on it' }),
          breaksSomeUses('transformers', { since: '5.0', does: 'takes a generic class' }),
        ],
        message: `there is no class ${quoted(name)} and no auto_map for it`,
        help: json ? `correct the name, or ${GENERIC_ADVICE}` : 'correct the name, or add auto_map and its code',
        at,
      };
    } else if (isOtherKind && rebuiltAs.kind === facts?.kind) {
      const also = foreign ? `, and the class would add its token ${quoted(foreign)}, which the model never saw` : '';
      const splitting = loadsWrong('transformers', { since: '5.0', isAdvisory: true, does: 'splits text wrongly' });
      yield {
        subject: 'class',
        impacts: foreign ? [loadsWrong('own'), splitting] : [splitting],
        // Without that token it is how some widely used models are published, and right in transformers 4.
        unproven: !foreign,
        message: `${name} is a ${rebuiltAs.kind} class, but tokenizer.json is ${json.kind}${also}`,
        help: GENERIC_ADVICE,
        at,
      };
    }
  },
});
