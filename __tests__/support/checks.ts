import { test } from '@jest/globals';
import { testsOf } from '../../src/plugins/tester/run-cases.js';

export { checkpointFiles } from '../../scripts/checkpoints.js';
export { edit, safetensors } from '../../src/plugins/tester/cases.js';

/** The tester of plugins, for a built-in check. Unless a case says otherwise, no other check may find anything. */
export function testCheck(check, cases) {
  for (const [name, run] of testsOf(check, { others: [], ...cases })) test(name, run);
}
