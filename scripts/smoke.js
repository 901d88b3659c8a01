// Tries the bundled command on the disk and in git. It needs only Node and git, so it runs on any system.
import { equal, match } from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { INDEX, llama, shardName, writeCheckpoint } from './checkpoints.js';

const CLI = fileURLToPath(new URL('../dist/cli/index.js', import.meta.url));
const cwd = realpathSync.native(mkdtempSync(join(tmpdir(), 'shard-lint-smoke-')));
const model = join('models', 'a b');

const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=smoke', '-c', 'user.email=smoke@example.com', ...args], { cwd });

function check(args, status, output) {
  const result = spawnSync(process.execPath, [CLI, ...args], { cwd, encoding: 'utf8' });
  equal(result.status, status, `shard-lint ${args.join(' ')}\n${result.stdout}${result.stderr}`);
  match(result.stdout, output);
  console.log(`ok: shard-lint ${args.join(' ')}`);
}

try {
  writeCheckpoint(join(cwd, model), llama());
  check([model], 0, /passed/);
  rmSync(join(cwd, model, INDEX));
  check([model], 1, /missing-index/);
  check(['fix', model, '--write'], 0, /Wrote models\/a b\//);
  git('init', '--quiet');
  git('add', '--all');
  check(['hook'], 0, /passed/);
  git('commit', '--quiet', '--message=sound');
  git('rm', '--quiet', join(model, shardName(2, 3)));
  for (const args of [['hook'], ['--staged'], ['--base', 'HEAD']]) check(args, 1, /missing-shard/);
  check(['--rev', 'HEAD'], 0, /passed/);
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
