export { CannotRun } from './base/errors.js';
export type { Entry } from './catalogue/entry.js';
export { lint } from './commands/lint.js';
export type { Change, Diff, FolderOutline, Outline } from './findings/diff-types.js';
export type { CheckpointReport, Finding, Hidden, Report, Skipped } from './findings/report.js';
export type { Checkpoint, Config, Document, Facts, Files, JsonFile, Requirement, Shard } from './folder/facts.js';
export type { ShardIndex } from './formats/shard-index.js';
export type { Header, Layout } from './formats/weights/format.js';
export {
  defineRule,
  type Location,
  type Outcome,
  type Problem,
  type Rule,
  type Severity,
  type Skip,
} from './rules/rule.js';
export type { LintOptions } from './settings/options.js';
export type { Block, Parameter, Series, Stack, Tensor, Tensors } from './tensors/model.js';
