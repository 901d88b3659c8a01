import type { Rule } from '../../engine/check.js';

export const HOST_LIMITS =
  'outside LFS the Hugging Face Hub refuses a file over 10 MiB, and GitHub warns at 50 MiB and refuses one over 100 MiB';

export const lfsMismatch: Rule = {
  id: 'lfs-mismatch',
  severity: 'error',
  needs: ['files'],
  docs: {
    summary: 'What git holds of a file does not go with its LFS attribute, or with its size.',
    why: 'A clone replaces a pointer by its content only where the committed `.gitattributes` says `filter=lfs`. Otherwise the loader meets 130 bytes of text, though all is well for the author.',
    reports: [
      'An LFS pointer with no `filter=lfs`, among the weights, the configs, the tokenizer or any other file of the model. Only the `.gitattributes` files of the commit or the git index count: a clone gets neither `.git/info/attributes` nor a global file.',
      `As a warning: a file over 10 MiB that is not in LFS; ${HOST_LIMITS}.`,
      'As a warning: real content under `filter=lfs`, as a commit made without git-lfs leaves it.',
    ],
    allows: [
      'Anything on the disk or the Hub. It runs with `--staged` and `--rev`, in the hook and in the Action.',
      'Empty files, git-annex and DVC, and files that no loader opens, such as images.',
    ],
  },
};

export const missingLfsObject: Rule = {
  id: 'missing-lfs-object',
  severity: 'error',
  // Last, since a rule that tried to read a small file has already said that its object is missing.
  stage: 'history',
  docs: {
    summary: 'A file of the model is an LFS pointer whose object was never pushed. In the Action, and with `--lfs`.',
    why: 'The push succeeds if the hook of git-lfs did not run. Every clone then fails with "smudge filter lfs failed".',
    reports: [
      'A tokenizer or other small file, or weights for another runtime such as ONNX, whose object the LFS server says it lacks. Shards are reported as `missing-shard`, and a file that another rule reads by that rule.',
    ],
    allows: [
      'A server that refuses, stalls or cannot be reached, which is a stated skip.',
      'Objects that only the base has, and files that are no part of a model, such as pictures.',
    ],
  },
};

export const unstagedFile: Rule = {
  id: 'unstaged-file',
  about: 'unstaged',
  severity: 'warning',
  docs: {
    summary: 'A file of the model is on disk, but not in the git index.',
    why: 'The model works where it was saved. In a clone it loads without the file, and so with another template, other special tokens or other defaults.',
    reports: [
      'In the hook and under `--staged`: a chat template, a config or a file of the tokenizer or processor, also one that git ignores.',
    ],
    allows: ['Files that no loader opens, such as logs and scripts, and files that DVC keeps.'],
  },
};
