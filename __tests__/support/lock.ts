import { join } from 'node:path';
import { llama, writeCheckpoint, writeShard } from '../../scripts/checkpoints.js';
import { externalModel } from '../../scripts/onnx-files.js';
import { ggufFile, ggufLlama, joined, torchFile } from '../../scripts/weight-files.js';
import { write } from './files.js';

export const LOCK = 'shard-lint.lock';
export const LARGE_FILES = /\.(safetensors|bin|gguf|onnx|pt)$/;
const TRANSPOSED = 'model.layers.1.mlp.down_proj.weight';

/** No name and no size gives the fault away. */
export function transposed() {
  const model = llama();
  model.tensors[TRANSPOSED] = ['BF16', [128, 64]];
  return model;
}

/** A file for each reader, each with a fault that only its content shows. */
export function writeFaults(folder) {
  writeCheckpoint(folder, transposed(), { shards: 1, index: null, nameOf: () => 'model.safetensors' });
  const gguf = ggufLlama();
  gguf.tensors['blk.1.ffn_up.weight'][1] = [64, 96];
  write(folder, 'model-q8.gguf', joined(ggufFile(gguf)));
  write(folder, 'pytorch_model.fp16.bin', joined(torchFile(llama().tensors)).subarray(0, 5000));
  write(folder, 'model.onnx', externalModel());
  write(write(folder, 'optimizer.pt', 'PK\x03\x04 and no more'), 'training_args.bin', 'PK');
  return folder;
}

export function writeLora(folder, name, rank) {
  const factors = { lora_down: [4, 8], lora_up: [8, rank] };
  const prefix = 'lora_unet_mid_block_attentions_0_proj_in';
  writeShard(
    join(folder, name),
    Object.entries(factors).map(([part, shape]) => [`${prefix}.${part}.weight`, ['F16', shape]]),
  );
  return folder;
}
