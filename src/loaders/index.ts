import { diffusers } from './diffusers.js';
import { llamaCpp } from './llama-cpp.js';
import type { Loader } from './loader.js';
import { mlxLm } from './mlx-lm.js';
import { peft } from './peft.js';
import { sentenceTransformers } from './sentence-transformers.js';
import { transformers } from './transformers.js';
import { vllm } from './vllm.js';

export const LOADERS: readonly Loader[] = [transformers, diffusers, peft, sentenceTransformers, vllm, mlxLm, llamaCpp];
