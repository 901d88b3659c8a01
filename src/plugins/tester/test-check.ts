import { knownRules } from '../../rules/known.js';
import { messageOf } from '../../util/errors.js';
import { asCheck } from '../as-check.js';
import type { Rule } from '../types.js';
import type { Cases } from './cases.js';
import { testsOf } from './run-cases.js';

/**
 * Tests a plugin's rule on folders in memory. Given the `test` function of a runner, it declares one test a case.
 * Without one it runs them, and rejects at the first that fails.
 */
export async function testCheck(
  rule: Rule,
  cases: Cases,
  test?: (name: string, run: () => Promise<void>) => unknown,
): Promise<void> {
  for (const [name, run] of testsOf(asCheck(rule, 'under test', knownRules()), cases)) {
    if (test) test(name, run);
    else await run().catch((cause) => Promise.reject(new Error(`${name}: ${messageOf(cause)}`, { cause })));
  }
}
