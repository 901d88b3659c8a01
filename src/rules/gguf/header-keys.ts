import { defineCheck } from '../../engine/check.js';
import { type Gguf, knownModel } from '../../expect/gguf/facts.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { count, list } from '../../util/words.js';
import { CONVERT, ggufCheck, unknownKind } from './shared.js';

const REQUIRED = ['context_length', 'embedding_length', 'block_count'];
/** These may also be lists, with an item for each block. */
const BY_BLOCK = /^\*\.(feed_forward_length|attention\.head_count(_kv)?)$/;

/** llama.cpp converts nothing: each key that it reads has one type. `*` is the architecture. */
const TYPES: readonly (readonly [RegExp, ...string[]])[] = [
  [/^\*\.(context_length|embedding_length|block_count|expert(_used)?_count)$/, 'u32'],
  [/^\*\.(attention\.(key|value)_length|rope\.dimension_count)$/, 'u32'],
  [BY_BLOCK, 'u32', 'u32[]', 'i32[]', 'bool[]'],
  [/^\*\.rope\.freq_base$/, 'f32'],
  [/^(general\.name|tokenizer\.ggml\.(model|pre))$/, 'string'],
  [/^tokenizer\.ggml\.(tokens|merges)$/, 'string[]'],
  [/^tokenizer\.ggml\.(bos|eos|eot|eom|unknown|padding)_token_id$/, 'u32'],
  [/^tokenizer\.ggml\.add_(bos|eos)_token$/, 'bool'],
  [/^split\.(no|count)$/, 'u16'],
];

/** The kinds of tokenizer that llama.cpp has. */
const WITH_MERGES = ['gpt2', 'gemma4'];
const TOKENIZERS = [...WITH_MERGES, 'llama', 'bert', 't5', 'rwkv', 'plamo2', 'none', 'no_vocab'];

function requiredKeys({ model, architecture }: Gguf): string[] {
  const kind = model.text('tokenizer.ggml.model') ?? '';
  const needsMerges = WITH_MERGES.includes(kind) && model.text('tokenizer.ggml.pre') !== 'kimi-k2';
  return [
    ...[...REQUIRED, ...(architecture?.keys ?? [])].map((key) => `${model.architecture}.${key}`),
    'tokenizer.ggml.model',
    ...(TOKENIZERS.includes(kind) && model.hasVocabulary ? ['tokenizer.ggml.tokens'] : []),
    ...(needsMerges ? ['tokenizer.ggml.merges'] : []),
  ];
}

/** Each key with a value that llama.cpp refuses, and why. */
function* refusedValues(model: GgufModel): Iterable<string> {
  const prefix = `${model.architecture}.`;
  const [blocks] = model.numbers('block_count');
  for (const [key, { type, list: items }] of model.keys) {
    const generic = key.startsWith(prefix) ? `*.${key.slice(prefix.length)}` : key;
    const types = TYPES.find(([names]) => names.test(generic))?.slice(1) ?? [];
    if (types.length && !types.includes(type)) yield `${key} is ${type}, not ${types[0]}`;
    else if (items && blocks && BY_BLOCK.test(generic) && items.length !== blocks)
      yield `${key} has ${count(items.length, 'item')} for ${count(blocks, 'block')}`;
    else if (
      items &&
      /^tokenizer\.ggml\.(scores|token_type)$/.test(key) &&
      model.tokens &&
      items.length < model.tokens.length
    )
      yield `${key} has ${count(items.length, 'item')} for ${count(model.tokens.length, 'token')}`;
  }
}

export const headerKeys = defineCheck({
  ...ggufCheck,
  what: 'keys',
  needs: { gguf: knownModel },
  *run({ gguf }) {
    const { model } = gguf;
    const absent = requiredKeys(gguf).filter((key) => !model.keys.has(key));
    if (absent.length) {
      yield {
        subject: 'absent keys',
        message: `the header has no ${list(absent)}`,
        help: absent.every((key) => key.startsWith('tokenizer.'))
          ? `${CONVERT}, with all its tokenizer files beside it`
          : CONVERT,
      };
    }
    const refused = [...refusedValues(model)];
    if (refused.length) yield { subject: 'values', message: list(refused, 2), help: CONVERT };
    const kind = model.text('tokenizer.ggml.model');
    if (kind !== undefined && !TOKENIZERS.includes(kind)) yield unknownKind('tokenizer', kind);
  },
});
