import type { Rule } from '../types.js';
import type { Cases } from './cases.js';
/**
 * Tests a plugin's rule on folders in memory. Given the `test` function of a runner, it declares one test a case.
 * Without one it runs them, and rejects at the first that fails.
 */
export declare function testCheck(rule: Rule, cases: Cases, test?: (name: string, run: () => Promise<void>) => unknown): Promise<void>;
