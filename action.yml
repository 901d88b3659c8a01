name: shard-lint
description: Checks that the model folders in a change load, without downloading their weights.
branding:
  icon: layers
  color: green

inputs:
  paths:
    description: >-
      Folders, files of a model or `hf://` paths, one a line. Default is the whole repository.
      A path that the commit lacks, such as a build's output, is read from the disk. An `hf://` path is linted on every run.
  all:
    description: Lint every checkpoint, not only the changed ones.
    default: "false"
  require:
    description: >-
      The least that must be present: `index`, `pointers`, `headers` or `weights`. Default is the settings' value, or `pointers`.
      With `weights`, the files on disk are linted in place of the commit, except on `pull_request_target`.
  target:
    description: The loaders and releases to check for, one a line, such as transformers@4.57. Default is the settings' value, or each folder's own loader.
  base-model:
    description: A folder or hf:// path to hold every adapter against. Default is the model that each names, if it is at hand.
  fail-on:
    description: The severity that fails the step, `error`, `warning` or `never`. Default is the settings' value, or `error`.
  only-new:
    description: Fail only on findings that the base does not have, and annotate the others as notices. Without a base, every finding counts.
    default: "false"
  deep:
    description: Also read tensor values and check hashes, for the weights that are on the runner. It downloads none.
    default: "false"
  lfs:
    description: >-
      What to fetch from the LFS server: `none`; `index`, for an index, config or other small file that is itself a pointer;
      or `headers`, for shard headers too, which a host may bill as whole downloads.
      Unless it is `none`, the server is also asked whether the objects were pushed.
    default: index
  settings:
    description: A settings file, in place of `.shard-lint.json`. It is read from the disk, so a sparse checkout must include it; on `pull_request_target`, from the base.
  plugins:
    description: ES modules with more rules, one a line.
  sarif:
    description: A file to write a SARIF report to.
  comment:
    description: Keep one summary comment on the pull request.
    default: "true"
  comment-key:
    description: >-
      Tells this step's comment from that of another. Default is derived from the workflow, event, job, step, matrix values,
      the runner's system and architecture, `HF_ENDPOINT`, `HF_HUB_OFFLINE`, and every input but `token`, `comment` and `sarif`.
  matrix:
    description: The job's matrix values, for the default comment-key. There is no need to set it.
    default: ${{ toJSON(matrix) }}
  token:
    description: For the comment, the base commit and LFS objects of this repository.
    default: ${{ github.token }}

outputs:
  result:
    description: One of `passed`, `failed`, or `not-checked` when nothing failed but an index could not be had. It follows `fail-on` and `only-new`.
  errors:
    description: The number of errors, old ones included.
  warnings:
    description: The number of warnings, old ones included.
  checkpoints:
    description: The number of checkpoints in the report.
  report:
    description: The path of a file with the JSON report.

runs:
  using: node24
  main: dist/action/index.js
