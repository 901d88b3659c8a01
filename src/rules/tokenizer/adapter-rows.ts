import { breaksSomeUses, defineFolderCheck } from '../../engine/check.js';
import { type AdapterContents, adapterContents, factorsOf } from '../../expect/adapter-modules.js';
import { adapterConfig, baseContextFact } from '../../facts/adapter.js';
import { chatTemplates, defaultTemplate } from '../../facts/chat-templates.js';
import type { Fact } from '../../facts/context.js';
import { type EmbeddingRows, embeddingRows } from '../../facts/embedding-rows.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import type { Config } from '../../formats/config.js';
import { TOKEN_EMBEDDING } from '../../tensors/roles.js';
import { maxBy } from '../../util/collections.js';
import { shorten } from '../../util/words.js';
import { beyondRows } from './beyond-rows.js';
import { invalidTokenizer } from './rules.js';

const WRAPPED_WEIGHT = /(\.(token_adapter|base_layer|original_module|modules_to_save(\.\w+)?)){0,2}\.weight$/;

/** The rows of each embedding that the adapter saves whole or adapts, or 0 where its header was not read. */
function savedRows({ whole, modules }: AdapterContents): EmbeddingRows[] {
  const copies = [...whole].map(([name, { layout }]) => [name.replace(WRAPPED_WEIGHT, ''), layout?.shape[0]] as const);
  const factors = modules.map((module) => [module.name, factorsOf(module).a?.layout?.shape[1]] as const);
  return [...copies, ...factors]
    .filter(([module]) => TOKEN_EMBEDDING.test(module))
    .map(([module, count = 0]) => ({ count, source: `the adapter’s ${shorten(module, 120)}`, isDoubtful: false }));
}

const baseEmbedding: Fact<{ rows?: EmbeddingRows; config?: Config } | undefined> = async ({ ask }) => {
  const base = await ask(baseContextFact);
  return base && { rows: await base.ask(embeddingRows), config: base.facts.config };
};

export const adapterRows = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'the adapter’s token ids against the embedding',
  // Whoever takes the base model's tokenizer never meets these ids.
  impacts: [breaksSomeUses('peft')],
  // Beside a full model, the tokenizer is held against that one.
  appliesTo: ({ loader }) => loader === 'peft',
  needs: { adapter: adapterConfig, tokenizer, contents: adapterContents },
  optional: { base: baseEmbedding, chatTemplates },
  *run({ adapter, tokenizer, contents, base, chatTemplates }) {
    const saved = maxBy(savedRows(contents), ({ count }) => count);
    // These bring the rows of their new tokens, and nothing else of the embedding.
    if (!saved && (adapter.value.trainable_token_indices || adapter.method === 'TRAINABLE_TOKENS')) return;
    const rows = saved ?? (base?.rows && { ...base.rows, source: `${base.rows.source} of the base model` });
    if (!rows?.count) return;
    const problem = beyondRows(tokenizer, {
      rows,
      config: base?.config,
      template: chatTemplates && defaultTemplate(chatTemplates),
      resize: (size) =>
        `call model.resize_token_embeddings(${size}) before training, and name the embedding and the head in modules_to_save`,
    });
    if (!problem) return;
    const resizing = saved ? '' : '; AutoPeftModel adds rows, which were never trained';
    yield { ...problem, message: `${problem.message}${resizing}` };
  },
});
