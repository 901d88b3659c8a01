// One broken folder for each rule's page. `build` writes it to `model`, a folder in the otherwise empty `root`.
// `args` are the command's; the default is that folder.
import { createHash } from 'node:crypto';
import { readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { remove, tensors, text } from '../accuracy/parts/edits.js';
import {
  awq,
  INDEX,
  llama,
  pointerText,
  shardName,
  WIDE,
  without,
  writeCheckpoint,
  writeFiles,
  writeShard,
} from '../checkpoints.js';
import { externalModel } from '../onnx-files.js';
import { CHAT_TEMPLATE, chatFiles } from '../tokenizers.js';
import { ggufFile, ggufLlama, ggufSplits, torchFile, writeSparse } from '../weight-files.js';
import { startEmptyLfsServer } from './lfs-server.js';
import { commitAll, shardLint } from './run.js';

const SINGLE = 'model.safetensors';
const ONE_FILE = { shards: 1, index: null, nameOf: () => SINGLE };

export const llama8b = (fields) => llama({ ...WIDE, num_hidden_layers: 32, ...fields });

const save = (folder, model = llama8b(), options = {}) => writeCheckpoint(folder, model, { shards: 4, ...options });
const withConfig = (model, fields) => ({ ...model, config: { ...model.config, ...fields } });

/** The model with a tensor `name` in each of some layers. */
function withInLayers(model, layers, name, shape) {
  const added = layers.map((layer) => [`model.layers.${layer}.${name}`, ['BF16', shape]]);
  return { ...model, tensors: { ...model.tensors, ...Object.fromEntries(added) } };
}

const upTo = (count) => [...Array(count).keys()];

/** A chat model whose tokenizer has six tokens. */
const saveChat = (folder, fields = {}, files = {}) =>
  writeFiles(save(folder, llama({ vocab_size: 6, ...fields }), ONE_FILE), { ...chatFiles(), ...files });

/** A LoRA of rank 16 for `llama8b()`. */
function saveAdapter(folder, fields = {}) {
  const factors = upTo(32).flatMap((layer) => [
    [`base_model.model.model.layers.${layer}.self_attn.q_proj.lora_A.weight`, ['F32', [16, 4096]]],
    [`base_model.model.model.layers.${layer}.self_attn.q_proj.lora_B.weight`, ['F32', [4096, 16]]],
  ]);
  writeShard(join(folder, 'adapter_model.safetensors'), factors);
  const config = { peft_type: 'LORA', base_model_name_or_path: 'base', r: 16, target_modules: ['q_proj'], ...fields };
  writeFiles(folder, { 'adapter_config.json': config });
}

/** A small model whose every value is the same sound number. */
function saveWithValues(folder) {
  tensors(SINGLE, (tensor) => ({ ...tensor, data: tensor.data.fill(0x3c) }))(save(folder, llama(), ONE_FILE));
  return folder;
}

function editBytes(path, edit) {
  const bytes = readFileSync(path);
  edit(bytes);
  writeFileSync(path, bytes);
}

/** The README's. Its layers are all alike, so only knowledge of the architecture shows what they lack. */
export function writeFirstExample(folder) {
  const qwen3 = llama8b({
    architectures: ['Qwen3ForCausalLM'],
    model_type: 'qwen3',
    head_dim: 128,
    num_hidden_layers: 4,
  });
  save(folder, qwen3, { shards: 2, pointers: true });
}

export const EXAMPLES = {
  'lfs-mismatch': {
    broken: 'Pointers were copied into a repository whose `.gitattributes` tracks only `*.bin`.',
    args: ['model', '--rev', 'main'],
    build(model, root) {
      save(model, llama8b(), { pointers: true });
      commitAll(root, '*.bin filter=lfs diff=lfs merge=lfs -text\n');
    },
  },
  'unstaged-file': {
    broken: 'A chat template was saved beside a committed model, and never added.',
    args: ['model', '--staged'],
    build(model, root) {
      save(model, llama8b(), { pointers: true });
      commitAll(root);
      writeFiles(model, { 'chat_template.jinja': CHAT_TEMPLATE });
    },
  },
  'invalid-lock': {
    broken: 'The weights were trained further and committed, and the lock was not written again.',
    build(model, root) {
      saveChat(model);
      shardLint(root, 'lock');
      writeFiles(model, { [SINGLE]: pointerText('5e'.repeat(32), statSync(join(model, SINGLE)).size) });
    },
  },
  'invalid-pipeline': {
    broken: 'An embedding model was copied without its subfolders, so its pooling module is gone.',
    build(model) {
      const modules = [
        { idx: 0, name: '0', path: '', type: 'sentence_transformers.models.Transformer' },
        { idx: 1, name: '1', path: '1_Pooling', type: 'sentence_transformers.models.Pooling' },
      ];
      writeFiles(save(model), { 'modules.json': modules });
    },
  },
  'invalid-config': {
    broken: 'A script wrote the number of layers as text.',
    build: (model) => save(model, withConfig(llama8b(), { num_hidden_layers: '32' })),
  },
  'missing-code': {
    broken: 'A model with code of its own was uploaded without one of its two Python files.',
    build(model) {
      const auto_map = {
        AutoConfig: 'configuration_novel.NovelConfig',
        AutoModelForCausalLM: 'modeling_novel.NovelForCausalLM',
      };
      save(model, llama8b({ architectures: ['NovelForCausalLM'], model_type: 'novel', auto_map }));
      writeFiles(model, {
        'configuration_novel.py': 'class NovelConfig(PretrainedConfig):\n    model_type = "novel"\n',
      });
    },
  },
  'invalid-index': {
    broken: 'An edit of the index left a comma after its last entry.',
    build: (model) => text(INDEX, (json) => json.replace(/"\n {2}}\n}/, '",\n  }\n}'))(save(model)),
  },
  'missing-index': {
    broken: 'Only the shards, the config and the tokenizer were copied.',
    build: (model) => remove(INDEX)(save(model)),
  },
  'missing-shard': {
    broken: 'The upload of the third shard failed.',
    build: (model) => remove(shardName(3, 4))(save(model)),
  },
  'missing-lfs-object': {
    broken: 'An ONNX export was pushed with `--no-verify`, so its object never reached the server.',
    args: ['model', '--lfs', 'index'],
    build(model, root) {
      writeFiles(saveChat(model), { 'model.onnx': pointerText('5e'.repeat(32), 1_200_000) });
      commitAll(writeFiles(root, { '.lfsconfig': `[lfs]\nurl = ${startEmptyLfsServer()}\n` }));
    },
  },
  'invalid-shard': {
    broken: 'The download of the second shard stopped after 3 GB.',
    build: (model) => truncateSync(join(save(model), shardName(2, 4)), 3e9),
  },
  'invalid-gguf': {
    broken: 'The second and third splits of a GGUF model were given each other’s names.',
    build(model) {
      const [first, second, third] = ggufSplits(ggufLlama(), 3);
      for (const [i, split] of [first, third, second].entries())
        writeSparse(join(model, `llama-Q8_0-0000${i + 1}-of-00003.gguf`), ggufFile(split));
    },
  },
  'gguf-tensor-mismatch': {
    broken: 'A model was pruned to 24 blocks, and converted with the config that still said 32.',
    build(model) {
      const pruned = { ...ggufLlama({ blocks: 24 }), keys: ggufLlama({ blocks: 32 }).keys };
      writeSparse(join(model, 'llama-Q8_0.gguf'), ggufFile(pruned));
    },
  },
  'leftover-weights': {
    broken: 'A model was saved in four shards, into a folder that held an earlier save in one file.',
    build: (model) => save(save(model, llama8b(), ONE_FILE)),
  },
  'interrupted-fix': {
    broken: 'A fix was killed after it had written its journal.',
    build: (model) => writeFiles(save(model), { '.shard-lint-fix.json': [] }),
  },
  'index-mismatch': {
    broken: 'The head was added to the last shard, and not to the index.',
    build: (model) => text(INDEX, (json) => json.replace(/ *"lm_head.*\n/, ''))(save(model)),
  },
  'misnamed-tensors': {
    broken: 'The state dict of a model was saved after `torch.compile` had wrapped it.',
    build(model) {
      const { config, tensors: plain } = llama8b();
      const wrapped = Object.entries(plain).map(([name, tensor]) => [`_orig_mod.${name}`, tensor]);
      save(model, { config, tensors: Object.fromEntries(wrapped) });
    },
  },
  'invalid-adapter': {
    broken: 'A LoRA of rank 16 lies beside the config of another run.',
    build: (model) => saveAdapter(model, { r: 8, base_model_name_or_path: 'owner/base' }),
  },
  'base-mismatch': {
    broken: 'A LoRA was trained on 32 layers, and its base model in `base/` was then pruned to 28.',
    build(model, root) {
      save(join(root, 'base'), llama8b({ num_hidden_layers: 28 }));
      saveAdapter(model);
    },
  },
  'quant-config-mismatch': {
    broken: 'An AWQ model was dequantized for a merge, and saved with its old config.',
    build: (model) => save(model, { ...llama8b(), config: awq(llama8b(), 128).config }),
  },
  'incomplete-quant-group': {
    broken: 'One module of an AWQ model lost its scales.',
    build: (model) => save(model, without(awq(llama8b(), 128), 'model.layers.7.mlp.down_proj.scales')),
  },
  'inconsistent-layers': {
    broken: 'A merge left out the MLP of one layer.',
    build: (model) => save(model, without(llama8b(), 'model.layers.17.mlp.')),
  },
  'missing-component': {
    broken: 'The head was not saved, and the config does not tie it to the embedding.',
    build: (model) => save(model, without(llama8b(), 'lm_head')),
  },
  'shape-mismatch': {
    broken: 'The embedding was resized for two new tokens, and the old config was copied over the new one.',
    build: (model) => save(model, { ...llama8b({ vocab_size: 128258 }), config: llama8b().config }),
  },
  'unused-tensors': {
    broken: 'A model was trained with a norm on its queries, and saved as a plain Llama.',
    build: (model) => save(model, withInLayers(llama8b(), upTo(32), 'self_attn.q_norm.weight', [128])),
  },
  'implausible-size': {
    broken: 'A single file of weights was cut short before it was committed. The checkout has only its LFS pointer.',
    build(model) {
      save(model, llama8b(), { ...ONE_FILE, pointers: true });
      text(SINGLE, (pointer) => pointer.replace(/size \d+/, 'size 12000000000'))(model);
    },
  },
  'invalid-tokenizer': {
    broken: 'Two chat tokens were added to the tokenizer, and the embedding was not resized.',
    build: (model) => saveChat(model, { vocab_size: 4 }, { 'generation_config.json': { eos_token_id: [3, 5] } }),
  },
  'invalid-chat-template': {
    broken: 'The last line of the template was lost in copying it.',
    build: (model) => saveChat(model, {}, { 'chat_template.jinja': CHAT_TEMPLATE.replace('{% endfor %}', '') }),
  },
  'invalid-generation-config': {
    broken: 'A base model was fine-tuned for chat, and kept the stop token of the base.',
    build: (model) => saveChat(model, {}, { 'generation_config.json': { eos_token_id: 3 } }),
  },
  'invalid-processor': {
    broken: 'A ViT was fine-tuned on images of 384 pixels, and saved with the processor of its base.',
    build(model) {
      const config = { architectures: ['ViTModel'], model_type: 'vit', image_size: 384 };
      const processor = {
        image_processor_type: 'ViTImageProcessor',
        do_resize: true,
        size: { height: 224, width: 224 },
      };
      writeShard(join(model, SINGLE), [['weights', ['F32', [86_680_320]]]], { pointers: true });
      writeFiles(model, { 'config.json': config, 'preprocessor_config.json': processor });
    },
  },
  'missing-preprocessor': {
    broken: 'A training script saved the model, and not its tokenizer.',
    build: (model) => save(model, llama8b(), { tokenizer: false }),
  },
  'unsupported-by-target': {
    broken: 'transformers 5 saved a Llama 3, which must also be served with 4.57.',
    args: ['model', '--target', 'transformers@4'],
    build(model) {
      const rope_parameters = { rope_theta: 500000, rope_type: 'default' };
      save(model, llama8b({ rope_parameters, transformers_version: '5.17.0' }));
    },
  },
  'incompatible-pin': {
    broken: 'transformers 5 saved a Llama 3 again, and its `requirements.txt` stayed as it was.',
    build(model) {
      const rope_parameters = { rope_theta: 500000, rope_type: 'default' };
      save(model, llama8b({ rope_parameters, transformers_version: '5.17.0' }));
      writeFiles(model, { 'requirements.txt': 'torch\ntransformers==4.57.6\n' });
    },
  },
  'hash-mismatch': {
    broken: 'One bit of the weights flipped after `SHA256SUMS` was written.',
    args: ['model', '--deep'],
    build(model) {
      editBytes(join(saveWithValues(model), SINGLE), (bytes) => {
        writeFiles(model, { SHA256SUMS: `${createHash('sha256').update(bytes).digest('hex')}  ${SINGLE}\n` });
        bytes[bytes.length - 2] ^= 1;
      });
    },
  },
  'invalid-onnx': {
    broken: 'An export and its data were both renamed, and the graph still holds the old name of the data.',
    build(model) {
      writeSparse(join(model, 'encoder.onnx'), [externalModel('model.onnx_data')]);
      writeSparse(join(model, 'encoder.onnx_data'), [8192]);
    },
  },
  'invalid-training-state': {
    broken: 'A job reached its time limit while Trainer was saving the optimizer.',
    build(model) {
      const folder = saveChat(join(model, 'checkpoint-500'));
      const saved = torchFile({ exp_avg: ['F32', [1024]] });
      for (const name of ['training_args.bin', 'optimizer.pt']) writeSparse(join(folder, name), saved);
      truncateSync(join(folder, 'optimizer.pt'), 2048);
    },
  },
  'invalid-model-card': {
    broken: 'The model was fine-tuned from a copy on disk, and that path went into its card.',
    build: (model) => saveChat(model, {}, { 'README.md': '---\nbase_model: /models/llama\n---\n' }),
  },
  'non-finite-values': {
    broken: 'A merge left NaN in one row of a matrix.',
    args: ['model', '--deep'],
    build(model) {
      const spoil = (tensor) => {
        if (tensor.name === 'model.layers.2.mlp.down_proj.weight') tensor.data.fill(0xff, 0, 256);
        return tensor;
      };
      tensors(SINGLE, spoil)(saveWithValues(model));
    },
  },
  'zeroed-values': {
    broken: 'A download was given its full size at the start, and stopped 100 kB before the end.',
    args: ['model', '--deep'],
    build: (model) => editBytes(join(saveWithValues(model), SINGLE), (bytes) => bytes.fill(0, bytes.length - 100_000)),
  },
  'vanished-tensors': {
    broken: 'On a branch, a converter dropped the draft head of a model with its own code, and kept the config.',
    args: ['model', '--base', 'main'],
    build(model, root) {
      const auto_map = { AutoModelForCausalLM: 'modeling_novel.NovelForCausalLM' };
      const converted = llama8b({ architectures: ['NovelForCausalLM'], model_type: 'novel', auto_map });
      const whole = { ...converted, tensors: { ...converted.tensors, 'draft.proj.weight': ['BF16', [4096, 4096]] } };
      writeFiles(save(model, whole, { pointers: true }), { 'modeling_novel.py': 'class NovelForCausalLM: ...\n' });
      commitAll(root);
      save(model, converted, { pointers: true });
    },
  },
  'unused-ignore': {
    broken: 'The settings still ignore a fault that has been mended.',
    args: [],
    build(model, root) {
      save(model);
      writeFiles(root, {
        '.shard-lint.json': { ignore: [{ rule: 'missing-index', reason: 'the next export adds it' }] },
      });
    },
  },
};
