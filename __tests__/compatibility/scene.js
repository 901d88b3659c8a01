import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { awq, INDEX, llama, shardName, without, writeCheckpoint } from '../../scripts/checkpoints.js';

/** A repository with a use for each setting, and an uncommitted change to `pruned`. */
export function writeScene(root) {
  const at = (...parts) => join(root, ...parts);
  const git = (...args) => execFileSync('git', args, { cwd: root, env: process.env, stdio: 'pipe' });
  copyFileSync(new URL('settings.json', import.meta.url), at('.shard-lint.json'));
  for (const name of ['fixtures', 'templates/a', 'linked', 'pruned']) writeCheckpoint(at(name), llama());
  for (const name of ['fixtures', 'templates/a', 'linked']) rmSync(at(name, shardName(2, 3)));
  symlinkSync('nowhere', at('linked', shardName(2, 3)));
  writeCheckpoint(at('awq'), without(awq(llama()), 'model.layers.1.mlp.up_proj.scales'), { pointers: true });
  writeCheckpoint(at('resized'), llama());
  writeFileSync(at('resized', INDEX), readFileSync(at('resized', INDEX), 'utf8').replace(/(?<="total_size": )/, '1'));
  copyFileSync(at('resized', shardName(1, 3)), at('resized', shardName(1, 2)));
  git('init');
  git('add', '.');
  git('commit', '--message=base');
  writeCheckpoint(at('pruned'), without(llama(), 'model.layers.1.self_attn.v_proj'));
  return root;
}

/** What a program may rely on. The wording of built-in rules is not part of that, and a new rule may warn. */
export const promisedIn = ({ checkpoints, findings, summary }) => {
  const lines = (all) =>
    all
      .filter(({ rule }) => rule !== 'missing-preprocessor')
      .map(({ rule, severity, file, line, message, tensors }) =>
        [severity, rule, `${file}:${line}`, tensors.length, ...(rule.includes('/') ? [message] : [])].join(' '),
      );
  const ofPlugin = ({ rule }) => rule.includes('/');
  return {
    checkpoints: checkpoints.map(({ path, status, findings, skipped, shards, headersRead }) => ({
      summary: [path, status, shards, headersRead].join(' '),
      findings: lines(findings),
      skipped: skipped.filter(ofPlugin).map(({ rule, reason }) => `${rule}: ${reason}`),
    })),
    findings: lines(findings),
    errors: summary.errors,
    failed: summary.failed,
  };
};
