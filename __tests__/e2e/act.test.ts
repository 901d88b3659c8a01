import { cpSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, shardName } from '../../scripts/checkpoints.js';
import { expectAbilities, writeAbilities } from '../support/abilities.js';
import { checkOut, hosted, loseShard, pullRequest, putModel } from '../support/action.js';
import { PROJECT, read, remove, scratch, write } from '../support/files.js';
import { REPOSITORY, TOKEN } from '../support/github.js';
import { git, run } from '../support/run.js';

const WORKFLOW = `on: pull_request
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: org/shard-lint@v1
        id: lint
      - if: always()
        run: echo "outputs are \${{ steps.lint.outputs.result }} and \${{ steps.lint.outputs.errors }}"
`;

const deepWorkflow = (copy) => `on: pull_request
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: org/shard-lint@v1
        id: lint
        with:
          deep: true
      - if: always()
        run: cp "\${{ steps.lint.outputs.report }}" "${copy}"
`;

/** act opens a socket to a public address as it starts. */
function requireLoopbackOnly() {
  const outer = Object.entries(networkInterfaces()).filter(([, addresses]) =>
    addresses.some((address) => !address.internal),
  );
  if (outer.length) {
    const names = outer.map(([name]) => name).join(', ');
    throw new Error(`act was not started, because ${names} leads out; run this test inside unshare -n, with lo up`);
  }
}

/** Only what the runner needs, so the Action cannot lean on node_modules. */
function published() {
  const folder = scratch();
  for (const name of ['action.yml', 'dist/action', 'data'])
    cpSync(join(PROJECT, name), join(folder, name), { recursive: true });
  return folder;
}

async function act(github, event) {
  requireLoopbackOnly();
  const home = write(scratch(), 'event.json', event.payload);
  const variables = {
    GITHUB_REPOSITORY: REPOSITORY,
    GITHUB_SERVER_URL: github.url,
    GITHUB_API_URL: `${github.url}/api/v3`,
  };
  const args = [
    ...[event.name, '--json', '--eventpath', join(home, 'event.json'), '--platform', 'ubuntu-latest=-self-hosted'],
    ...['--no-cache-server', '--container-daemon-socket', '-', '--action-offline-mode'],
    ...['--local-repository', `org/shard-lint@v1=${published()}`, '--secret', `GITHUB_TOKEN=${TOKEN}`],
    ...Object.entries(variables).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
  ];
  const env = { HOME: home, XDG_CACHE_HOME: home, XDG_CONFIG_HOME: home, ACT_DISABLE_VERSION_CHECK: '1' };
  const cwd = checkOut(github, event.ref);
  // act copies no empty folder, and without .git/refs a checkout is no repository.
  git(cwd, 'update-ref', 'refs/remotes/pull/1/merge', 'HEAD');
  const { status, stdout, stderr } = await run('act', args, { cwd, env });
  const entries = stdout.split('\n').flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));
  return {
    status,
    log: entries.map(({ msg }) => msg).join('\n') + stderr,
    annotations: entries.filter(({ command }) => command === 'error').map(({ kvPairs, arg }) => ({ ...kvPairs, arg })),
  };
}

test('under act, a broken pull request is annotated, and its one comment turns to a pass', async () => {
  const github = await hosted((root) => write(root, '.github/workflows/lint.yml', WORKFLOW));
  const broken = pullRequest(github, (root) => loseShard(root, 'good'));
  const failed = await act(github, broken);
  expect(failed.log).toContain('outputs are failed and 1');
  expect(failed).toMatchObject({
    status: 1,
    annotations: [
      { file: `good/${INDEX}`, title: 'shard-lint missing-shard', arg: expect.stringContaining(shardName(2, 3)) },
    ],
  });
  await act(github, broken);
  expect(github.comments).toMatchObject([{ id: 1, body: expect.stringContaining('❌ shard-lint: 1 error') }]);

  const mended = pullRequest(github, (root) => putModel(remove(root, 'good'), 'good', llama(), { shards: 2 }));
  const passed = await act(github, mended);
  expect(passed.log).toContain('outputs are passed and 0');
  expect(passed).toMatchObject({ status: 0, annotations: [] });
  expect(github.comments).toMatchObject([
    { id: 1, body: expect.stringContaining('✅ shard-lint: 1 checkpoint passed') },
  ]);
  expect(github.requests.filter((line) => /^P.*comments/.test(line))).toEqual([
    `POST /api/v3/repos/${REPOSITORY}/issues/1/comments`,
    `PATCH /api/v3/repos/${REPOSITORY}/issues/comments/1`,
  ]);
});

test('under act, the catalogue, templates and deep work', async () => {
  const [models, kept] = [await writeAbilities(scratch()), scratch()];
  const github = await hosted((root) => {
    write(root, '.github/workflows/lint.yml', deepWorkflow(join(kept, 'report')));
    // The new weights are real, and a change to the attributes for their sake would select the old models too.
    write(root, '.gitattributes', 'good/*.safetensors filter=lfs\nold/*.safetensors filter=lfs\n');
  });
  const event = pullRequest(github, (root) => cpSync(models, root, { recursive: true }));
  expect(await act(github, event)).toMatchObject({ status: 1, annotations: { length: 3 } });
  expectAbilities(JSON.parse(read(kept, 'report')));
});
