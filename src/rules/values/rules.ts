import type { Rule } from '../../engine/check.js';

export const hashMismatch: Rule = {
  id: 'hash-mismatch',
  severity: 'error',
  docs: {
    summary: 'A file does not have its expected SHA-256. Only with `--deep`.',
    why: 'No loader checks a hash, and only a hash shows a flipped bit or a file from another save.',
    reports: [
      'Weights that differ from their LFS pointer in the git index, their name in the LFS store or the Hub’s cache, the metadata of `hf download --local-dir`, or their line in `SHA256SUMS`.',
      'As warnings: the same for any other file; a file of another size than its pointer, which was saved anew; lines of `SHA256SUMS` that cannot be read.',
    ],
    allows: ['A file with no expected hash, which is not hashed.', 'A file that was written after its download.'],
  },
};

export const nonFiniteValues: Rule = {
  id: 'non-finite-values',
  severity: 'error',
  stage: 'values',
  about: 'values',
  docs: {
    summary: 'A tensor holds NaN or infinity. Only with `--deep`.',
    why: 'No loader looks at values. One such value spreads through every later layer: greedy decoding gives nonsense, and sampling fails.',
    reports: [
      'NaN or infinity in a float tensor, or in the scales of a GGUF block, with the tensors and how many values.',
      'As warnings: infinity in a buffer that is no weight; either under a quantization method that shard-lint does not know.',
    ],
    allows: [
      'Minus infinity in a mask; infinity as the limit of a clamp.',
      'The rows of an untied embedding that lie beyond the tokenizer’s last token.',
      'Packed integers under a float dtype, as bitsandbytes, HQQ and VPTQ can store them.',
    ],
  },
};

export const zeroedValues: Rule = {
  id: 'zeroed-values',
  severity: 'error',
  stage: 'values',
  about: 'values',
  docs: {
    summary: 'Weights are zeros where a working model has none. Only with `--deep`.',
    why: 'A download that was given its full size first and then stopped, or a save that never gathered its weights, leaves files that load and a model that computes nonsense.',
    reports: [
      'A file that ends in zeros, or has a stretch of them that ignores the rows of its tensors.',
      'An embedding, a head or a norm of zeros; a module whose quantization scales are all zero.',
      'As warnings: any other matrix of zeros; an adapter whose every `lora_B` is zero; some zero scales among others; a zero activation scale.',
    ],
    allows: [
      'Zero biases, masks and zero points; rows and columns of zeros, such as unused tokens or padding.',
      'Norms that are stored as an offset from one, as in Gemma.',
      'Some `lora_B` matrices of zeros among trained ones.',
    ],
  },
};
