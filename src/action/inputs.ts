import { getInput, getMultilineInput } from '@actions/core';
import { parseTargets } from '../loaders/target.js';
import { FAIL_LEVELS, LFS_FETCHES, REQUIREMENTS } from '../settings/options.js';
import { readHubAddress } from '../sources/hub/address.js';
import { oneOf } from '../util/errors.js';
import { isHubAddress, rebase } from '../util/paths.js';
import { type Event, isPrivileged } from './github/event.js';

const text = (name: string): string | undefined => getInput(name) || undefined;

const flag = (name: string, fallback: boolean): boolean =>
  (oneOf(`the input ${name}`, text(name)?.toLowerCase(), ['true', 'false']) ?? String(fallback)) === 'true';

const reportPath = (path: string, workspace: string): string =>
  isHubAddress(path) ? readHubAddress(path).path : rebase(path, workspace, workspace);

/** As action.yml describes them. */
export const readInputs = (workspace: string) => ({
  lint: {
    paths: getMultilineInput('paths')
      .filter(Boolean)
      .map((path) => reportPath(path, workspace)),
    all: flag('all', false),
    require: oneOf('the input require', text('require'), REQUIREMENTS),
    target: parseTargets(getMultilineInput('target').filter(Boolean), 'the input target').map(({ name }) => name),
    baseModel: text('base-model') && reportPath(getInput('base-model'), workspace),
    failOn: oneOf('the input fail-on', text('fail-on'), FAIL_LEVELS),
    onlyNew: flag('only-new', false),
    deep: flag('deep', false),
    lfs: oneOf('the input lfs', text('lfs'), LFS_FETCHES) ?? 'index',
    settings: text('settings'),
    plugins: getMultilineInput('plugins').filter(Boolean),
  },
  sarif: text('sarif'),
  comment: flag('comment', true),
  commentKey: text('comment-key'),
  matrix: text('matrix'),
  token: getInput('token'),
});

export type Inputs = ReturnType<typeof readInputs>;

/** The commit knows what a sparse checkout lacks; but real weights, however an earlier step got them, are on disk. */
export const readsDisk = ({ lint }: Inputs, event: Event): boolean =>
  lint.require === 'weights' && !isPrivileged(event);
