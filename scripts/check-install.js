// Installs the project by each route, outside the checkout, and lints a real model with it. Needs the network.
// __tests__/e2e/install.test.ts tries the rest of the npm package.
import { deepEqual, match, ok } from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { downloadTo } from './download.js';
import { fromConda, ROOT, uv } from './environments.js';

const MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const [, OLDEST_PYTHON] = /requires-python = ">=(.*)"/.exec(readFileSync(join(ROOT, 'pyproject.toml'), 'utf8'));

const scratch = mkdtempSync(join(tmpdir(), 'shard-lint-install-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const run = (program, args, options) =>
  execFileSync(program, args, { cwd: scratch, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'], ...options });

/** The model as published, and a copy whose config asks for one more layer. */
function writeModels() {
  const [sound, broken] = [join(scratch, 'sound'), join(scratch, 'broken')];
  downloadTo(sound, MODEL);
  cpSync(sound, broken, { recursive: true });
  const config = JSON.parse(readFileSync(join(sound, 'config.json'), 'utf8'));
  config.num_hidden_layers += 1;
  writeFileSync(join(broken, 'config.json'), JSON.stringify(config));
}

/** The working tree as one commit. pip's partial clone of a shallow checkout would make git fork without end. */
function writeRepository() {
  const folder = join(scratch, 'repository.git');
  const git = (...args) => run('git', ['--git-dir', folder, '--work-tree', ROOT, ...args], { cwd: ROOT });
  run('git', ['init', '--quiet', '--bare', folder]);
  git('config', 'uploadpack.allowFilter', 'true');
  git('add', '--all');
  git('-c', 'user.name=install', '-c', 'user.email=install@example.com', 'commit', '--no-gpg-sign', '--message=all');
  return `git+${pathToFileURL(folder)}`;
}

function lintsWith(route, bin, env = process.env) {
  const shardLint = (...args) => spawnSync(join(bin, 'shard-lint'), args, { cwd: scratch, encoding: 'utf8', env });
  const [sound, broken] = [shardLint('sound', '--deep', '--require=weights'), shardLint('broken')];
  deepEqual([sound.status, broken.status], [0, 1], `${route}:\n${sound.output?.join('')}${broken.output?.join('')}`);
  match(sound.stdout, /1 checkpoint passed/);
  match(broken.stdout, /num_hidden_layers/);
  console.log(`ok: ${route}`);
}

function npm(name, spec) {
  const prefix = join(scratch, name);
  run('npm', ['install', '--global', '--prefix', prefix, '--no-audit', spec]);
  return join(prefix, 'bin');
}

function pip(name, requirement) {
  const [prefix, python] = [join(scratch, name), fromConda('python', [`python=${OLDEST_PYTHON}`])];
  run(join(python, 'bin/python'), ['-m', 'venv', prefix]);
  run(join(prefix, 'bin/pip'), ['install', '--quiet', '--disable-pip-version-check', requirement]);
  const installed = join(prefix, `lib/python${OLDEST_PYTHON}/site-packages/shard_lint`);
  const dataIn = (root) => readdirSync(join(root, 'data'), { recursive: true }).sort();
  deepEqual(dataIn(installed), dataIn(ROOT));
  ok(existsSync(join(installed, 'py.typed')));
  return join(prefix, 'bin');
}

writeModels();
const gitUrl = writeRepository();

const tarball = run('npm', ['pack', '--silent', ROOT]).trim();
lintsWith('the npm tarball', npm('tarball', join(scratch, tarball)));
lintsWith('npm from a git URL', npm('npm-git', gitUrl));

// uv builds the wheel from the sdist, which proves that too.
uv(['build', ROOT, '--out-dir', scratch]);
const fromWheel = pip('wheel', `shard_lint-${version}-py3-none-any.whl`);
lintsWith('the wheel', fromWheel);
// python/ is not on the import path here, so the tests take the installed package.
run(join(fromWheel, 'python'), ['-m', 'unittest', 'python.tests.test_check', 'python.tests.test_command'], {
  cwd: ROOT,
});

// The pip of an old Python refuses a URL with no host after a name.
const fromGit = pip('pip-git', `shard-lint[node] @ ${gitUrl.replace('://', '://localhost')}`);
lintsWith('pip from a git URL, with no Node but that of the extra', fromGit, { PATH: fromGit });
