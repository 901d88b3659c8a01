import { joinPath, nameOf } from '../base/paths.js';
import { nameList } from '../base/ranges.js';
import { agree } from '../base/words.js';
import type { Finding } from '../findings/report.js';
import { indexNameFor, readWeightName } from '../folder/file-names.js';
import type { GatheredFacts } from '../folder/gather.js';
import type { Source } from '../sources/source.js';

// Advice that needs more than a rule can see.

/** A rule knows which of its findings a rebuilt index would mend, but not whether the index can be rebuilt. */
export async function withFixAdvice(findings: Finding[], facts: GatheredFacts, cwd: string): Promise<Finding[]> {
  if (!findings.some(({ fixable }) => fixable)) return findings;
  const canFix = (await import('../commands/fix.js')).isRepairable(facts, cwd);
  return findings.map(({ fixable, ...finding }) =>
    fixable && canFix ? { ...finding, help: `${finding.help} (\`shard-lint fix\` mends this)`, fixable } : finding,
  );
}

/** For the git index: a file that it lacks may only need adding. */
export async function withStagingAdvice(
  findings: readonly Finding[],
  { checkpoint, files }: GatheredFacts,
  disk: Source,
): Promise<Finding[]> {
  const naming = readWeightName(nameOf(checkpoint.path));
  const lacking = new Map([
    ['missing-shard', files.shards.filter(({ state }) => state === 'absent').map(({ name }) => name)],
    ['missing-index', naming ? [indexNameFor(naming)] : []],
  ]);
  return Promise.all(
    findings.map(async (finding) => {
      const names = lacking.get(finding.rule) ?? [];
      const entries = await Promise.all(names.map((name) => disk.open(joinPath(checkpoint.folder, name))));
      if (!names.length || entries.some(({ kind }) => kind === 'absent')) return finding;
      const ignored = 'if git ignores weights on purpose, set "require" to "index" in .shard-lint.json';
      const add = `${nameList(names)} ${agree(names.length, 'is', 'are')} on disk but not staged: run \`git add\``;
      const { fixable: _, ...rest } = finding;
      return { ...rest, help: names.length === files.shards.length ? `${add}; ${ignored}` : add };
    }),
  );
}
