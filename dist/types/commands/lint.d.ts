import { type Report } from '../engine/report.js';
import { type LintOptions, type RunOptions } from '../settings/options.js';
export declare function runLint(given: RunOptions): Promise<Report>;
/** Lints the checkpoints under some paths. Throws `CannotRun` where the command would exit with 2. */
export declare const lint: (options?: LintOptions) => Promise<Report>;
