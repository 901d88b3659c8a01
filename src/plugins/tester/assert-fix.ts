import assert from 'node:assert/strict';
import { types } from 'node:util';
import type { Check } from '../../engine/check.js';
import { planFixes } from '../../engine/plan-fixes.js';
import type { Finding } from '../../engine/report.js';
import { objectIn, readJson } from '../../formats/json/json.js';
import { decode } from '../../formats/text.js';
import { safetensors } from '../../formats/weights/safetensors.js';
import { openOverlay } from '../../sources/overlay.js';
import type { Source } from '../../sources/source.js';
import type { InvalidCase } from './cases.js';
import { lintSource, openCase, withBuiltIn } from './lint.js';

/** Without prototypes, which differ between the realms of a test runner. */
const plain = (value: unknown): unknown => value && JSON.parse(JSON.stringify(value));

async function assertFile(source: Source, path: string, wanted: NonNullable<InvalidCase['fixed']>[string]) {
  const entry = await source.open(path);
  if (wanted === null) return assert.equal(entry.kind, 'absent', `${path} is still there after the fix`);
  assert.ok(entry.kind === 'file', `there is no ${path} after the fix`);
  if (Array.isArray(wanted)) {
    const { header } = await safetensors.readTable(entry);
    return assert.deepEqual([...(header?.names ?? [])].sort(), [...wanted].sort());
  }
  const bytes = await entry.read(0, entry.size);
  if (typeof wanted === 'string') return assert.equal(decode(bytes), wanted);
  if (types.isRegExp(wanted)) return assert.match(decode(bytes), wanted);
  const fields = objectIn({ json: readJson(bytes) }) ?? {};
  assert.deepEqual(plain(Object.fromEntries(Object.keys(wanted).map((key) => [key, fields[key]]))), plain(wanted));
}

/** Runs `shard-lint fix` in memory, with all rules on. */
export async function assertFix(check: Check, source: Source, findings: readonly Finding[], given: InvalidCase) {
  const { fix, fixed = {} } = given;
  if (fix === undefined) return assert.ok(!given.fixed, '`fixed` needs `fix`');
  const found = findings[0]?.fix;
  assert.equal(found?.safety ?? false, fix, found ? `its fix is ${found.safety}: ${found.title}` : 'it has no fix');
  if (!fix) return;
  const unsafe = findings.some((finding) => finding.fix?.safety === 'unsafe');
  const { overlay, left } = await planFixes({
    source,
    unsafe,
    open: (tree) => openCase(tree, withBuiltIn(check), given),
  });
  const after = openOverlay(source, overlay);
  const subjects = findings.filter((finding) => finding.fix).map(({ subject }) => subject);
  const stays = (await lintSource(after, () => [check], given)).findings.find(({ subject }) =>
    subjects.includes(subject),
  );
  const refusals = left.flatMap(({ refusal }) => refusal ?? []);
  assert.ok(!stays, [`after the fix it still finds: ${stays?.message}`, ...refusals].join('\n'));
  for (const [path, wanted] of Object.entries(fixed)) await assertFile(after, path, wanted);
}
