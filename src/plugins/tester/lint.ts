import assert from 'node:assert/strict';
import type { Check, CheckList } from '../../engine/check.js';
import { checkCheckpoint, type RunConfig } from '../../engine/check-checkpoint.js';
import { openContext } from '../../facts/context.js';
import { mainOf } from '../../facts/discover.js';
import { openFolder } from '../../facts/model-folder.js';
import { searchFolder } from '../../facts/search.js';
import { parseTargets } from '../../loaders/target.js';
import { allChecks, builtInChecks } from '../../rules/index.js';
import { openMemory } from '../../sources/memory.js';
import type { Source } from '../../sources/source.js';
import type { Case } from './cases.js';
import { filesOf } from './folder.js';

export const withBuiltIn =
  (check: Check): CheckList =>
  async (context, scope) =>
    builtInChecks((await allChecks()).some(({ run }) => run === check.run) ? [] : [check])(context, scope);

/** Each checkpoint of a case, as the engine takes it. */
export async function* openCase(source: Source, checks: CheckList, given: Case) {
  const { base, require = 'pointers', target, deep } = given;
  const previous = base && openMemory(filesOf(base));
  const search = (tree = source) => searchFolder(tree, '.', () => false);
  const [refs, oldRefs] = [await search(), previous ? await search(previous) : []];
  assert.ok(refs.length, 'the folder has no checkpoint');
  for (const ref of refs) {
    const isMain = ref === mainOf(refs.filter(({ folder }) => folder === ref.folder));
    const old = oldRefs.find(({ folder }) => folder === ref.folder);
    const before = previous && old && (await openContext(await openFolder(previous, old.folder), old, { require }));
    const runContext = { require, isMain, deep, previous, before };
    const config: RunConfig = { checks, targets: parseTargets(target ?? [], 'target'), fixArguments: [] };
    yield { context: await openContext(await openFolder(source, ref.folder), ref, runContext), config };
  }
}

export async function lintSource(source: Source, checks: CheckList, given: Case) {
  const reports = [];
  for await (const { context, config } of openCase(source, checks, given))
    reports.push(await checkCheckpoint(context, config));
  return {
    findings: reports.flatMap(({ findings }) => findings),
    skips: reports.flatMap(({ skipped }) => skipped.map(({ reason }) => reason)),
  };
}
