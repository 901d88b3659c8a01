import { defineFolderCheck, fails, valueAt } from '../../engine/check.js';
import { type AdapterContents, adapterContents, factorsOf, tensorsOf } from '../../expect/adapter-modules.js';
import { adapterConfig, adapterFact } from '../../facts/adapter.js';
import { roleOf } from '../../facts/roles.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { hasTokenRows } from '../../tensors/roles.js';
import { unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { shapeText, shorten } from '../../util/words.js';
import { knownBase, storedName } from './base.js';
import { baseMismatch } from './rules.js';
import { USE_ITS_BASE } from './wording.js';

/** The shapes that a module's tensors assume of the base's weight, as `[outputs, inputs]`. */
function assumedShapes(config: AdapterConfig, { modules, whole }: AdapterContents) {
  // QA-LoRA pools its inputs, and BD-LoRA stores only the blocks on the diagonal.
  const isWhole = !config.value.use_qalora && !config.value.use_bdlora;
  const factored = (config.method === 'LORA' && isWhole ? modules : []).flatMap((module) => {
    const { a, b, isEmbedding } = factorsOf(module);
    const [ofA, ofB] = [a?.layout?.shape, b?.layout?.shape];
    if (ofA?.length !== 2 || ofB?.length !== 2) return [];
    const shape = [ofB[0] ?? 0, ofA[1] ?? 0];
    return { module: module.name, shape: isEmbedding ? shape.toReversed() : shape, tensors: tensorsOf([module]) };
  });
  const copied = [...whole].flatMap(([name, { name: tensor, layout }]) => {
    const module = name.replace(/(\.base_layer)?\.weight$/, '');
    return hasTokenRows(module) && layout?.bytes ? { module, shape: [...layout.shape], tensors: [tensor] } : [];
  });
  return [...factored, ...copied];
}

export const baseShapes = defineFolderCheck({
  rule: baseMismatch,
  what: 'the adapter’s shapes against its base model',
  impacts: [fails('peft')],
  needs: { adapter: adapterFact, config: adapterConfig, base: knownBase, contents: adapterContents },
  *run({ adapter, config, base, contents }) {
    const mismatches = assumedShapes(config, contents).flatMap((assumed) => {
      const { module, shape } = assumed;
      const stored = base.weights.get(storedName(base, module) ?? '');
      const fits = (sizes: readonly number[]): boolean => sizes.every((size, i) => (stored?.[i] ?? size) === size);
      // GPT-2 stores its projections transposed, and peft finds that out by itself.
      const mayBeTransposed = config.value.fan_in_fan_out || /\.(c_\w+|q_attn)$/.test(module);
      if (stored?.length !== 2 || fits(shape) || (mayBeTransposed && fits(shape.toReversed()))) return [];
      return { ...assumed, stored, isResized: hasTokenRows(module) && shape[1] === stored[1] };
    });
    const wrong = mismatches.filter(({ isResized }) => !isResized);
    // AutoPeftModel resizes the base to a tokenizer that it finds with the adapter.
    const hasTokenizer = adapter.names.some((name) => roleOf(name) === 'tokenizerConfig');
    const shown = wrong.length || hasTokenizer ? wrong : mismatches;
    const [first] = shown;
    if (!first) return;
    const others = unique(shown.map(({ module }) => module)).slice(1);
    yield {
      subject: 'shapes',
      unproven: !wrong.length,
      stage: 'shapes',
      about: 'shape',
      message: `the adapter is for a ${shorten(first.module, 120)} of ${shapeText(first.shape)}, but in ${base.folder} it is [${first.stored.map((size) => size ?? '?').join(', ')}], so loading fails${wrong.length ? '' : ' unless the base is resized first'}${others.length ? `; likewise ${nameList(others, 2)}` : ''}`,
      help: wrong.length ? USE_ITS_BASE : 'save the tokenizer with the adapter, so that AutoPeftModel resizes the base',
      at: valueAt(config, 'base_model_name_or_path'),
      tensors: shown.flatMap(({ tensors }) => tensors),
    };
  },
});
