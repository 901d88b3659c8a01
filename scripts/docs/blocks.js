// The text of each "generated" block in the docs, by its name.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { awq, moe, WIDE, without, writeCheckpoint } from '../checkpoints.js';
import { llama8b } from './examples.js';
import { REFERENCE_BLOCKS } from './reference.js';
import { commitAll, fenced, inScratch, shardLint, transcript } from './run.js';
import { writeSavedModel } from './saved-model.js';

/** A pull request that quantizes a model, and loses a tensor on the way. */
function comment(root) {
  const folder = writeCheckpoint(join(root, 'llama-8b'), llama8b(), { shards: 4, pointers: true });
  commitAll(root);
  rmSync(folder, { recursive: true });
  const quantized = without(awq(llama8b(), 128), 'model.layers.7.mlp.down_proj.scales');
  writeCheckpoint(folder, quantized, { shards: 2, pointers: true });
  return shardLint(root, '--base', 'main', '--format', 'markdown').replace(/^/gm, '> ').replace(/ +$/gm, '');
}

function map(folder) {
  const model = moe({
    ...WIDE,
    num_hidden_layers: 48,
    first_k_dense_replace: 3,
    n_routed_experts: 16,
    moe_intermediate_size: 1536,
  });
  writeCheckpoint(join(folder, 'moe'), without(model, 'model.layers.29.self_attn.v_proj'), { shards: 6 });
  return transcript(folder, 'inspect', 'moe');
}

function targets(root) {
  writeSavedModel(join(root, 'out'));
  return transcript(root, 'targets', 'out');
}

function fix(root) {
  writeSavedModel(join(root, 'out'));
  return transcript(root, 'fix', 'out', '--target', 'mlx-lm');
}

function diff(root) {
  writeCheckpoint(join(root, 'base'), llama8b(), { shards: 4 });
  writeCheckpoint(join(root, 'pruned-awq'), awq(llama8b({ num_hidden_layers: 24 }), 128), { shards: 2 });
  return transcript(root, 'diff', 'base', 'pruned-awq');
}

export const BLOCKS = {
  ...REFERENCE_BLOCKS,
  example: () => transcript('.', 'examples/broken'),
  comment: () => inScratch(comment),
  map: () => inScratch(map),
  targets: () => inScratch(targets),
  fix: () => inScratch(fix),
  diff: () => inScratch(diff),
  help: () => fenced(shardLint('.', '--help')),
};
