import type { Rule } from '../../engine/check.js';

export const missingCode: Rule = {
  id: 'missing-code',
  severity: 'error',
  docs: {
    summary: '`auto_map`, or an import in the code that it names, points to a file or class that is absent.',
    why: 'Saving and uploading often leave the Python files behind, and without them `from_pretrained` fails with `trust_remote_code=True`. shard-lint reads them as text and runs nothing.',
    reports: [
      'A file or class that is named by the config, the tokenizer, a processor or a pipeline, and is not there.',
      'A relative import of an absent file, even inside `try`, or of a parent or a package, which transformers does not follow.',
      'A Python file with a byte-order mark, in another encoding than UTF-8, or with a merge conflict.',
      'As warnings: the same where transformers has the model type built in, or for an Auto class that the weights were not saved from.',
      'As a warning, unless under `--require weights`: the same in a folder with no code, tokenizer or processor at all.',
      'As a warning, for a folder that transformers 4 wrote or must load: a file that is imported only through another.',
    ],
    allows: [
      'Code in another repository (`owner/name--module.Class`), which is a stated skip.',
      'The same for a model that is converted for ONNX Runtime, MLX or the like.',
      'Python files that nothing names.',
    ],
  },
};
