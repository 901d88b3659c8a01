import { diffusers } from './diffusers.js';
import { llamaCpp } from './llama-cpp.js';
import type { Loader } from './loader.js';
import { peft } from './peft.js';
import { sentenceTransformers } from './sentence-transformers.js';
import { transformers } from './transformers.js';

export const LOADERS: readonly Loader[] = [transformers, diffusers, peft, sentenceTransformers, llamaCpp];
