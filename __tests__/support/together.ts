import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { describe, test } from '@jest/globals';
import { PROJECT } from './files.js';
// Loaded first, so that they clean up after the whole group and not after the first file that uses them.
import './github.js';
import { filesOf } from './groups.js';
import './servers.js';

/** Declares the tests of a group's files, each file in a `describe` of its name. */
export async function runTogether(groupUrl) {
  for (const name of filesOf(fileURLToPath(groupUrl))) {
    describe(name, () => {});
    await globalThis.inLastDescribe(() =>
      import(pathToFileURL(join(PROJECT, '__tests__', name)).href).catch((error) =>
        test('loads', () => Promise.reject(error)),
      ),
    );
  }
}
