export const HELP = `Checks that a model folder loads: its weights, config, tokenizer and the rest.

Usage:
  shard-lint [PATH]...           lint the models under each path (default: .)
  shard-lint targets PATH        say where a model loads, by loader and release; takes
                                 --require and --base-model
  shard-lint inspect PATH        describe a checkpoint, with a map of its layers
  shard-lint diff A B            compare the structure of two checkpoints
  shard-lint fix PATH...         show the safe fixes as a diff; --write applies them, --unsafe adds
                                 those that choose; takes --target, --base-model, --exclude,
                                 --settings and --plugin
  shard-lint baseline [--write]  accept today's findings, one by one, in the settings
  shard-lint init [--write]      add the workflow and the hook to this repository
  shard-lint lock [PATH]...      record the weights' headers in shard-lint.lock, for CI; with
                                 --check, only test that; takes --lfs and --exclude
  shard-lint explain [RULE]      list the rules, or print one rule's page; takes --plugin
  shard-lint hook [FILE]...      check what is staged, as a git or pre-commit hook
  shard-lint lock-hook [FILE]... likewise, update the locks of what is staged

A PATH is a folder, a file of a model, or hf://owner/name[@rev][/folder] on the Hugging Face Hub,
where a model's URL works too.

What to read (also for targets, inspect and diff):
  --staged               the git index, in place of the disk
  --rev REV              a commit, in place of the disk
  --lfs WHAT             fetch from the LFS server: none (default); index, for an index or
                         other small file that is a pointer; headers, for shard headers too

What to check:
  --base REV             only checkpoints changed since the merge base with REV, with their changes
  --all                  with --base, the unchanged ones too
  --require LEVEL        the least that must be present: index; pointers (default);
                         headers, from weights, the LFS server or the lock; weights
  --exclude GLOB         leave these paths out; may be repeated
  --target LOADER[@REL]  check for this loader and release, such as transformers@4.57 or
                         peft@0.18+; may be repeated (default: the folder's own, at its newest)
  --base-model PATH      hold adapters against this model (default: the one that each names,
                         if it is in the tree, linted too or in the Hub cache)
  --select RULE          report only this rule; may be repeated
  --fail-on SEVERITY     error (default), warning or never
  --only-new             with --base, fail only on findings that the base does not have
  --deep                 also read the weights on this machine: NaN, zeros and hashes
  --settings FILE        in place of .shard-lint.json
  --plugin FILE          an ES module with more rules; may be repeated

Output:
  --format FORMAT        text (default), concise, json, sarif, markdown, github, gitlab or junit;
                         inspect has text and json, targets and diff also markdown
  --output FILE          write that format to a file, and print the text report
  -q, --quiet            no warnings, unless they fail the run; as text, nothing on a pass
  -h, --help             this text
  -V, --version          the version

Exit status: 0 passed; 1 findings, or fix refused; 2 could not run.

Examples:
  shard-lint out/ --require weights     # before an upload
  shard-lint --base origin/main         # what a branch did to its models
  shard-lint hf://owner/name@refs/pr/3  # a pull request on the Hub
`;
