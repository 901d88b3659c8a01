import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { PROJECT, read, scratch } from '../support/files.js';
import { cli } from '../support/run.js';
import { promisedIn, writeScene } from './scene.js';

const HERE = join(PROJECT, '__tests__/compatibility');

// What release 18217e9 printed, by the flags of each run. Only an upgrade step in the changelog may change it.
const RECORDED = JSON.parse(read(HERE, 'recorded.json'));

test.each(Object.keys(RECORDED))('its settings and plugin give the same results with %s', async (flags) => {
  const args = [...flags.split(' '), '--plugin', join(HERE, 'plugin.js')];
  const { stdout } = await cli(writeScene(scratch()), args);
  expect(promisedIn(JSON.parse(stdout))).toEqual(RECORDED[flags]);
});
