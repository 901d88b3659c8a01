import { isKnownClass } from '../../data/libraries.js';
import type { Problem } from '../../engine/problem.js';
import type { Tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { quoted } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';

const GENERIC_ADVICE = 'set tokenizer_class to "PreTrainedTokenizerFast", which takes tokenizer.json as it is';

/** A special token that the class adds by itself and the vocabulary lacks: the class belongs to another family. */
function foreignDefault({ chosen, settings, special, tokens }: Tokenizer): string | undefined {
  const unset = Object.entries(chosen.facts?.defaults ?? {}).filter(
    ([role]) => !(role in settings) && !special.has(role),
  );
  return tokens.size === undefined ? undefined : unset.find(([, text]) => tokens.idOf(text) === undefined)?.[1];
}

export function* classProblems(tokenizer: Tokenizer): Iterable<Problem> {
  const { chosen, json, settingsFile, files } = tokenizer;
  const { name, namedIn, facts, factsIn5, isRemote } = chosen;
  if (isRemote) return;
  const isOtherKind = json?.kind && factsIn5?.kind && json.kind !== factsIn5.kind;
  const foreign = foreignDefault(tokenizer);
  if (namedIn === undefined) {
    // Old models are published with the vocabulary alone, and the class of their type fits it.
    const fits = facts?.files && !isOtherKind && !foreign;
    if (settingsFile.state !== 'absent' || !facts || fits || !files.some(({ state }) => state !== 'absent')) return;
    yield {
      subject: 'class',
      severity: 'warning',
      message: 'there is no tokenizer_config.json, so the class and the special tokens are guessed from the model type',
      help: restoreAdvice('tokenizer_config.json'),
      lacks: ['tokenizer_config.json'],
    };
    return;
  }
  const at = { file: namedIn, key: ['tokenizer_class'], on: 'value' } as const;
  if (!isKnownClass(name)) {
    yield {
      subject: 'class',
      severity: 'warning',
      failsIn4: true,
      message: `there is no class ${quoted(name)} and no auto_map for it: transformers 4.57 fails, and 5 takes a generic class`,
      help: json ? `correct the name, or ${GENERIC_ADVICE}` : 'correct the name, or add auto_map and its code',
      at,
    };
  } else if (isOtherKind && factsIn5.kind === facts?.kind) {
    const also = foreign ? `, and both versions add its token ${quoted(foreign)}, which the model never saw` : '';
    yield {
      subject: 'class',
      // Without the foreign token it is how some widely used models are published, and right in transformers 4.
      severity: foreign ? 'error' : 'warning',
      message: `${name} is a ${factsIn5.kind} class, but tokenizer.json is ${json.kind}: transformers 5 splits text wrongly${also}`,
      help: GENERIC_ADVICE,
      at,
    };
  }
}
