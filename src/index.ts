export { lint } from './commands/lint.js';
export type { Entry } from './data/entry.js';
export type { Change, Diff, FolderOutline, Outline } from './engine/diff-types.js';
export type {
  Cause,
  CheckpointReport,
  Finding,
  Hidden,
  Location,
  Narrowing,
  Report,
  Severity,
  Skipped,
  TargetVerdict,
} from './engine/report.js';
export type { Checkpoint, Config, Document, Facts, Files, JsonFile, Requirement, Shard } from './facts/checkpoint.js';
export type { ShardIndex } from './formats/shard-index.js';
export type { Header, Layout } from './formats/weights/format.js';
export {
  type Case,
  type Cases,
  type Edit,
  edit,
  type Folder,
  type InvalidCase,
  safetensors,
} from './plugins/tester/cases.js';
export { testCheck } from './plugins/tester/test-check.js';
export { defineRule, type Outcome, type Problem, type Rule, type Skip } from './plugins/types.js';
export type { LintOptions } from './settings/options.js';
export type { Block, Parameter, Series, Stack, Tensor, Tensors } from './tensors/model.js';
export { CannotRun } from './util/errors.js';
