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
      'A key that is absent (`key not found in model`), of the wrong type (`has wrong type`) or of the wrong length (`has wrong array length`); absent merges (`cannot find tokenizer merges`); a token that is listed twice; too few scores or token types.',
      'A SentencePiece vocabulary that cannot spell a space, on which llama.cpp aborts at the first prompt.',
      'An end-of-text id beyond the tokens, for which llama.cpp takes some other token.',
      'A chat template with a part of Jinja that `llama-server` lacks (`the supplied chat template is not supported`, `Unable to generate parser for this template`).',
      "What ggml's reader refuses: an empty key, a tensor name of 64 bytes or more, more than four axes.",
      'As warnings, since forks and later releases have more: an `unknown model architecture`, an `unknown tokenizer` and an `unknown pre-tokenizer type`.',
      'As warnings: other special ids beyond the tokens; a chat template that does not compile, or whose turns end with a token that stops nothing.',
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
      'A tensor that is missing (`missing tensor`), unexpected (`wrong number of tensors`) or of another shape (`has wrong shape`).',
      'A missing tensor that the loader lets pass, and without which the model crashes.',
      'A norm, bias or convolution in half precision, on which a CPU aborts (`binary_op: unsupported types`).',
      'As a warning: a tensor with a new name in the style of the others, since a later release may read it.',
    ],
    allows: [
      'No `output.weight`, where llama.cpp ties it to the embedding.',
      'A file that holds only the blocks for multi-token prediction.',
    ],
  },
};
