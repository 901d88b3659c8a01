import { describe } from '@jest/globals';
import { edit, testCheck } from './checks.js';

export const WARNING = { severity: 'warning' };

export const setAll = (file, fields) => Object.entries(fields).map(([key, value]) => edit.set(file, key, value));

/**
 * A row is [name, change, subject, fix, fixed, more]. `change` is a list of edits, or fields to set in `file`.
 * `fixed` is what `file` holds afterwards. The other checks may find what they like.
 */
export function testFixes(check, from, file, rows) {
  const invalid = rows.map(([name, change, subject, fix, fixed, more]) => ({
    name,
    change: Array.isArray(change) ? change : setAll(file, change),
    subjects: [subject],
    fix,
    fixed: fixed && { [file]: fixed },
    ...more,
  }));
  describe(`the fixes of ${check.what}`, () => testCheck(check, { from, others: undefined, invalid }));
}
