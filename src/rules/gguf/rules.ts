import type { Rule } from '../../engine/check.js';

export const invalidGguf: Rule = {
  id: 'invalid-gguf',
  severity: 'error',
  needs: ['files', 'headers'],
  stage: 'index',
  docs: {
    summary: 'The keys or the splits of a GGUF model are not what llama.cpp needs.',
    why: 'A GGUF file carries its own config and tokenizer, and llama.cpp refuses the model for one wrong key.',
    reports: [
      'Splits that are swapped, renamed or from different runs.',
      'A key that is absent or of the wrong type; absent merges; a token that is listed twice; too few scores or token types.',
      'An end-of-text id beyond the tokens, for which llama.cpp takes some other token.',
      'As warnings: an unknown architecture or kind of tokenizer, since forks have more; other special ids beyond the tokens; a chat template that does not compile, or whose turns end with a token that stops nothing.',
    ],
    allows: [
      'Files that are no language model: `mmproj` projectors, adapters, importance matrices and image models. Only their structure is checked.',
      'A first split that holds only keys, and any prefix that all the splits share.',
    ],
  },
};

export const ggufTensorMismatch: Rule = {
  id: 'gguf-tensor-mismatch',
  severity: 'error',
  needs: ['tensors'],
  stage: 'structure',
  docs: {
    summary: 'The tensors of a GGUF model are not those that its keys describe.',
    why: 'llama.cpp builds the model from the keys, and refuses a tensor that is missing, unexpected or of another shape.',
    reports: [
      'Blocks against `block_count`, and the token list against the rows of the embedding.',
      'In an architecture whose blocks are all alike: any tensor that is missing, unexpected or of the wrong shape.',
      'As a warning, in other architectures: a tensor that one block lacks and similar blocks have, or whose shape differs in one block.',
    ],
    allows: [
      'No `output.weight`, where llama.cpp ties it to the embedding.',
      'Blocks for multi-token prediction, stored or not.',
    ],
  },
};
