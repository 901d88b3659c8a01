import { classFeature, isGenericTokenizer, withoutFast } from '../../data/libraries.js';
import { supports } from '../../data/releases.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import type { Processor } from '../../facts/processor.js';
import type { Tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { asString } from '../../formats/json/json.js';

/** In 4.57 these classes replace the post-processor of tokenizer.json; the value is the default of `add_bos_token`. */
const ADDS_BOS = new Map([
  ['LlamaTokenizer', true],
  ['CodeLlamaTokenizer', true],
  ['GemmaTokenizer', true],
  ['CohereTokenizer', true],
  ['GPTNeoXTokenizer', false],
]);
/** With `add_prefix_space` set, 4.57 builds these from the SentencePiece model, which 5 does not save. */
const FROM_PIECES = new Map([
  ['LlamaTokenizer', 'tokenizer.model'],
  ['T5Tokenizer', 'spiece.model'],
]);

const isNew = (name: string): boolean =>
  supports('transformers', classFeature(name)) && !supports('transformers', classFeature(name), '4.57');

export function* tokenizerProblems(tokenizer: Tokenizer, names: readonly string[]): Iterable<Problem> {
  const { chosen, settings, settingsFile, json } = tokenizer;
  const name = withoutFast(chosen.name);
  const problem = (field: string, effect: string, help: string, file = settingsFile.path): Problem => ({
    subject: field,
    message: `transformers 4.57 ${effect}`,
    help,
    at: { file, key: [field] },
  });
  if (Array.isArray(settings.extra_special_tokens)) {
    const help = 'rename the key to additional_special_tokens, which both versions read';
    yield problem('extra_special_tokens', 'fails on extra_special_tokens as a list', help);
  }
  if (chosen.isRemote) return;
  if (chosen.namedIn && isNew(name)) {
    const inputs = settings.model_input_names ? '' : ', and model_input_names to ["input_ids", "attention_mask"]';
    const help = `set tokenizer_class to "PreTrainedTokenizerFast"${inputs}`;
    const isPossible = isGenericTokenizer(name) || chosen.facts?.isFast;
    yield problem(
      'tokenizer_class',
      `has no class ${name}, and fails`,
      isPossible ? help : 'require transformers 5',
      chosen.namedIn,
    );
  }
  // Only 5 writes `backend`, and only it leaves these settings to tokenizer.json.
  if (!json || !settings.backend) return;
  const pieces = FROM_PIECES.get(name);
  if (pieces && settings.add_prefix_space != null && !names.includes(pieces)) {
    yield problem(
      'add_prefix_space',
      `needs ${pieces} when add_prefix_space is set, and fails`,
      `add ${pieces}, or remove the key if it is true`,
    );
  }
  const addsBos = ADDS_BOS.get(name);
  for (const [role, isBefore, usual] of [
    ['bos', true, addsBos],
    ['eos', false, false],
  ] as const) {
    const field = `add_${role}_token`;
    const wanted = json.framing.some((token) => token.isBefore === isBefore);
    if (addsBos === undefined || (settings[field] ?? usual) === wanted || !tokenizer.special.has(`${role}_token`))
      continue;
    const effect = `${wanted ? 'leaves out' : 'adds'} the ${role} token in every text, against the post-processor of tokenizer.json`;
    yield problem(field, effect, `set ${field} to ${wanted}`);
  }
}

export function* processorProblems({ main, image, audio, video }: Processor): Iterable<Problem> {
  const fields = ['processor_class', 'image_processor_type', 'feature_extractor_type', 'video_processor_type'];
  for (const part of new Set([main, image, audio, video])) {
    const field = part?.value.auto_map ? undefined : fields.find((key) => isNew(asString(part?.value[key]) ?? ''));
    if (!part || !field) continue;
    yield {
      subject: field,
      message: `transformers 4.57 has no class ${part.value[field]}, and fails`,
      help: 'name the class that transformers 4 saves for this model, or require transformers 5',
      at: valueAt(part.file, ...part.key, field),
    };
    return;
  }
}
