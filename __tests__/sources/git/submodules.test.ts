import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { shardName } from '../../../scripts/checkpoints.js';
import { serve } from '../../../scripts/hub-stand-in.js';
import { lint } from '../../../src/index.js';
import { remove, scratch, write } from '../../support/files.js';
import { embedder, pipeline } from '../../support/parts.js';
import { commandIn, runPrinted } from '../../support/printed.js';
import { committed, link, repositoryWith } from '../../support/repository.js';
import { findings, git, initRepository } from '../../support/run.js';
import { kept } from '../../support/servers.js';

const HEAD = { rev: 'HEAD' };

function withSubmodule(root, origin, path = 'sub') {
  git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', origin, path);
  return committed(root);
}

/** Only the repository at /sub has any object. */
const twoServers = () =>
  kept(
    serve(async (request, response) => {
      const { objects } = JSON.parse(Buffer.concat(await request.toArray()).toString());
      const answer = request.url.startsWith('/sub')
        ? { actions: { download: { href: 'http://127.0.0.1:1' } } }
        : { error: { code: 404 } };
      response.end(JSON.stringify({ objects: objects.map((object) => ({ ...object, ...answer })) }));
    }),
  );

test.each([{}, HEAD])("%j asks a submodule's own server about what is linked into it", async (mode) => {
  const { url } = await twoServers();
  const root = withSubmodule(repositoryWith(['own']), committed(repositoryWith(['a'])));
  git(root, 'remote', 'add', 'origin', `${url}/top`);
  git(join(root, 'sub'), 'remote', 'set-url', 'origin', `${url}/sub`);
  link(root, 'folder', 'sub/a');
  cpSync(join(root, 'sub/a'), join(root, 'files'), { recursive: true });
  const shards = [1, 2, 3].map((number) => shardName(number, 3));
  for (const name of shards) link(remove(root, `files/${name}`), `files/${name}`, `../sub/a/${name}`);
  committed(root);
  const found = (path) => findings(root, { ...mode, lfs: 'index', paths: [path] });
  expect([await found('folder'), await found('files')]).toEqual([[], []]);
  expect(await found('own')).toMatchObject([{ rule: 'missing-shard' }]);
});

test('advice on LFS runs in the submodule that holds the file', async () => {
  const origin = write(repositoryWith(['a']), '.gitattributes', 'config.json filter=lfs\n');
  const root = withSubmodule(repositoryWith(['own']), committed(origin));
  const help = (await findings(root, HEAD)).map(({ help }) => help).join();
  expect(help).toContain("`git -C sub lfs track '*.safetensors'`");
  expect(commandIn(help, 'git -C sub add')).toBe('git -C sub add --renormalize -- a');
  await runPrinted(root, commandIn(help, 'git -C sub add'));
});

async function expectSkipped(cwd, mode, cause) {
  const { checkpoints } = await lint({ cwd, ...mode });
  expect(checkpoints.flatMap(({ findings }) => findings).filter(({ rule }) => rule === 'invalid-pipeline')).toEqual([]);
  expect(checkpoints.flatMap(({ skipped }) => skipped)).toContainEqual({
    rule: 'invalid-pipeline',
    reason: expect.stringContaining(cause),
  });
}

test.each([
  ['vae', pipeline],
  ['tokenizer', pipeline],
  ['2_Dense', embedder],
])('%s is not missing when git cannot give its files', async (part, writeModel) => {
  const without = () => initRepository(remove(writeModel(scratch()), part));
  const whole = writeModel(scratch());
  const outside = without();
  link(outside, part, join(whole, part));
  await expectSkipped(committed(outside), HEAD, 'leaves the repository');

  const origin = committed(initRepository(whole));
  const direct = withSubmodule(without(), origin, part);
  git(direct, 'submodule', 'deinit', '--force', part);
  for (const mode of [{}, HEAD]) await expectSkipped(direct, mode, 'not checked out');

  const linked = without();
  link(linked, part, `sub/${part}`);
  git(withSubmodule(linked, origin), 'submodule', 'deinit', '--force', 'sub');
  await expectSkipped(linked, HEAD, 'into a submodule');
});
