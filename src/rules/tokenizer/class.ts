import { tokenizerClass as classFacts, isKnownClass, withoutFast } from '../../data/libraries.js';
import { featureNames } from '../../data/releases.js';
import { breaksSomeUses, defineFolderCheck, fails, loadsWrong, unsafeFix } from '../../engine/check.js';
import { builtClasses } from '../../facts/tokenizer/built-class.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { quoted } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { setTo, typoFix } from '../edits.js';
import { BEFORE_5 } from '../older.js';
import { invalidTokenizer } from './rules.js';

const GENERIC_ADVICE = 'set tokenizer_class to "PreTrainedTokenizerFast", which takes tokenizer.json as it is';
const ADDING = { ...BEFORE_5, isAdvisory: true, does: 'adds it' };
const FORCED_ADVICE =
  'load it with PreTrainedTokenizerFast, since AutoTokenizer ignores tokenizer_class for this model type';

const tokenizerClassNames = (): string[] =>
  featureNames('transformers', 'class').flatMap((name) => (name.endsWith('Tokenizer') ? [name, `${name}Fast`] : []));

/** A special token that the class adds by itself and the vocabulary lacks: the class belongs to another family. */
function foreignDefault({ chosen, settings, special, tokens }: Tokenizer): string | undefined {
  const unset = Object.entries(chosen.facts?.defaults ?? {}).filter(
    ([role]) => !(role in settings) && !special.has(role),
  );
  return tokens.size === undefined ? undefined : unset.find(([, text]) => tokens.idOf(text) === undefined)?.[1];
}

/** A class that cuts text otherwise than tokenizer.json, and the releases that build it around the vocabulary. */
function classOfOtherKind(tokenizer: Tokenizer) {
  const wanted = tokenizer.json?.kind;
  const others = builtClasses(tokenizer).filter(({ name }) => wanted && (classFacts(name)?.kind ?? wanted) !== wanted);
  const last = others.at(-1);
  if (!last) return undefined;
  const ranges = others.filter(({ name }) => name === last.name).map(({ range }) => range);
  return { built: last.name, kind: classFacts(last.name)?.kind, isForced: last.isForced, ranges };
}

export const tokenizerClass = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'the class of the tokenizer',
  impacts: [loadsWrong('own')],
  needs: { tokenizer },
  *run({ tokenizer }) {
    const { chosen, json, settingsFile, files } = tokenizer;
    const { name, namedIn, facts, isRemote } = chosen;
    if (isRemote) return;
    const otherKind = classOfOtherKind(tokenizer);
    const foreign = foreignDefault(tokenizer);
    if (namedIn === undefined) {
      // Old models are published with the vocabulary alone, and the class of their type fits it.
      const fits = facts?.files && !otherKind && !foreign;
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
    const generic = json && setTo(unsafeFix, { path: namedIn }, at.key, 'PreTrainedTokenizerFast');
    if (!isKnownClass(name)) {
      const typo = typoFix({ path: namedIn }, at.key, name, tokenizerClassNames());
      yield {
        subject: 'class',
        impacts: [
          fails('transformers', { ...BEFORE_5, isAdvisory: true, does: 'fails on it' }),
          breaksSomeUses('transformers', { since: '5.0', does: 'takes a generic class' }),
        ],
        message: `there is no class ${quoted(name)} and no auto_map for it`,
        help:
          typo?.title ??
          (json ? `correct the name, or ${GENERIC_ADVICE}` : 'correct the name, or add auto_map and its code'),
        fix: typo ?? generic,
        at,
      };
    } else if (otherKind) {
      const { built, kind, ranges } = otherKind;
      const isNamed = built === withoutFast(name);
      const adds = isNamed && foreign;
      const also = adds ? `, and the class would add its token ${quoted(foreign)}, which the model never saw` : '';
      const which = isNamed ? `${name} is` : `the model type ${quoted(chosen.modelType)} takes ${built},`;
      // Without that token it is how some widely used models are published, and right in transformers 4.
      const splitting = ranges.map((range) =>
        loadsWrong('transformers', { ...range, isAdvisory: !adds, does: 'splits text wrongly' }),
      );
      yield {
        subject: 'class',
        impacts: adds ? [loadsWrong('transformers', ADDING), ...splitting] : splitting,
        message: `${which} a ${kind} class, but tokenizer.json is ${json?.kind}${also}`,
        help: otherKind.isForced ? FORCED_ADVICE : GENERIC_ADVICE,
        fix: otherKind.isForced ? undefined : generic,
        at,
      };
    }
  },
});
