import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { action, checkOut, hosted, pullRequest, push } from '../support/action.js';
import { remove } from '../support/files.js';
import { writeAdapter } from '../support/parts.js';
import { git } from '../support/run.js';

test.each([[undefined], ['docs']])('a deleted base fails its adapter, with the sparse checkout %s', async (sparse) => {
  const github = await hosted((root) => writeAdapter(join(root, 'lora'), { base_model_name_or_path: 'good' }));
  const event = pullRequest(github, (root) => remove(root, 'good'));
  const { status, report } = await action(github, event, {}, checkOut(github, event.ref, { sparse }));
  expect([status, report.checkpoints]).toMatchObject([
    1,
    [{ findings: [{ rule: 'base-mismatch', file: 'lora/adapter_config.json', new: true }] }],
  ]);
});

test('a new submodule that is not checked out is no pass', async () => {
  const github = await hosted();
  const event = push(github, (root) => git(root, 'clone', '--quiet', '.', 'sub'));
  expect(await action(github, event)).toMatchObject({
    status: 0,
    linted: { sub: 'not-checked' },
    outputs: { result: 'not-checked' },
    summary: expect.stringContaining('not checked out'),
  });
});
