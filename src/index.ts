export { lint } from './commands/lint.js';
export type { Entry } from './data/entry.js';
export {
  defineRule,
  type Location,
  type Outcome,
  type Problem,
  type Rule,
  type Severity,
  type Skip,
} from './engine/check.js';
export type { Change, Diff, FolderOutline, Outline } from './engine/diff-types.js';
export type { CheckpointReport, Finding, Hidden, Report, Skipped } from './engine/report.js';
export type { Checkpoint, Config, Document, Facts, Files, JsonFile, Requirement, Shard } from './facts/checkpoint.js';
export type { ShardIndex } from './formats/shard-index.js';
export type { Header, Layout } from './formats/weights/format.js';
export type { LintOptions } from './settings/options.js';
export type { Block, Parameter, Series, Stack, Tensor, Tensors } from './tensors/model.js';
export { CannotRun } from './util/errors.js';
