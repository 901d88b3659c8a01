import { count, shorten } from '../../base/words.js';
import {
  declaredFamily,
  familyOf,
  hasForeignCode,
  isDraftModel,
  isGenerator,
  isMlx,
  LANGUAGE_PREFIX,
  likeStacks,
} from '../../expect/family.js';
import { WRAPPERS, wrappersIn } from '../../expect/wrappers.js';
import type { SomeFacts } from '../../folder/facts.js';
import type { Tensors } from '../../tensors/model.js';
import { someTensor, tensorNames } from '../../tensors/parameters.js';
import { defineRule, type Problem } from '../rule.js';

function* prefixProblems(facts: SomeFacts, tensors: Tensors): Iterable<Problem> {
  const { config, checkpoint } = facts;
  const declared = config && checkpoint.loader === 'transformers' && declaredFamily(config);
  if (!declared || isDraftModel(config, tensors)) return;
  const { row, type } = declared;
  const family = familyOf(facts);
  const [stray] = family
    ? []
    : likeStacks(declared, tensors).filter(({ prefix }) => prefix && prefix !== `${row.base}.`);
  if (stray && !declared.isMultimodal) {
    const first = stray.stack.blocks[0];
    const isSure = declared.task && (stray.prefix.endsWith(`.${row.base}.`) || LANGUAGE_PREFIX.test(stray.prefix));
    yield {
      subject: 'prefix',
      severity: isSure ? undefined : 'warning',
      message: `the layers are under "${stray.prefix}", but ${type} looks for them under "${row.base}.", so they are left random`,
      help: 'rename the tensors, or save the inner model and not what wraps it',
      at: { tensor: (first && someTensor(first)) ?? '' },
    };
  }
  const [layer] = tensors.root.stacks[0]?.blocks ?? [];
  // Other classes may build only another stack, as an encoder. A quantiser may store a module under names of its own.
  if (layer && isGenerator(declared) && !family && !stray && !tensors.quantization && !isMlx(facts)) {
    const hasEmbedding = row.embedding.split(' ').some((name) => tensors.series.some(({ key }) => key.includes(name)));
    const example = someTensor(layer) ?? '';
    yield {
      subject: 'names',
      severity: hasEmbedding || declared.isMultimodal ? 'warning' : undefined,
      message: `no layer has the modules of ${type}, so the loader leaves them random; the names are like ${shorten(example, 120)}`,
      help: 'convert the names to those of transformers, or correct model_type and architectures',
      at: { tensor: example },
    };
  }
  const head = `${row.head}.weight`;
  if (family?.prefix === '' && !family.isMultimodal && tensors.byName.has(head)) {
    yield {
      subject: 'bare',
      severity: 'warning',
      message: `the backbone has no "${row.base}." prefix, yet ${row.head} is stored; transformers 4.57 refuses that, and 5 loads it`,
      help: `put "${row.base}." before every name but the head's`,
      tensors: [head],
    };
  }
}

export const misnamedTensors = defineRule({
  id: 'misnamed-tensors',
  severity: 'error',
  needs: ['tensors'],
  stage: 'names',
  docs: {
    summary: 'Tensor names carry a training wrapper, or a prefix that the model does not have.',
    why: 'The loader matches weights by name. It reports the right names as missing, fills them with random values and goes on.',
    reports: [
      `Names left by ${WRAPPERS.map(({ text }) => `\`${text}\``).join(', ')}.`,
      'For a known family, layers under another prefix than its own, or with none of its modules.',
    ],
    allows: [
      'PEFT’s names in an adapter, or in a model whose own code has adapters built in.',
      'Other repeated segments, which sound models have.',
    ],
  },
  *check(facts) {
    const { tensors, checkpoint, config } = facts;
    const wrappers = wrappersIn(facts);
    for (const { text, source, isPeft, isDoubtful, series } of wrappers) {
      const names = tensorNames(series.flatMap(({ parameters }) => parameters));
      // A model's own code may well have such a member, unless it is one of PyTorch's private names.
      const hasOwnCode = config && hasForeignCode(config) && !text.startsWith('_');
      const isOwnCode = checkpoint.loader === 'other' || hasOwnCode;
      yield {
        subject: text,
        severity: isOwnCode || isDoubtful ? 'warning' : undefined,
        message: `${count(names.length, 'tensor name has', 'tensor names have')} "${text}" from ${source}, so ${isDoubtful ? 'transformers 4.57' : 'the loader'} does not find the weights and leaves them random`,
        help: isPeft
          ? 'call merge_and_unload() before saving'
          : 'unwrap the model before saving, or rename the tensors',
        tensors: names,
      };
    }
    if (!wrappers.length) yield* prefixProblems(facts, tensors);
  },
});
