import { existsSync, readFileSync, statfsSync } from 'node:fs';

/** In a container it is often small, and may not hold programs. */
function canUseMemory() {
  const mounts = existsSync('/proc/mounts') ? readFileSync('/proc/mounts', 'utf8') : '';
  if (!mounts.includes(' /dev/shm ') || / \/dev\/shm .*noexec/.test(mounts)) return false;
  const { bavail, bsize } = statfsSync('/dev/shm');
  return bavail * bsize > 2e9;
}

// The unit tests write many small files, which costs least in memory.
if (process.argv.includes('unit') && canUseMemory()) process.env.TMPDIR ??= '/dev/shm';

const shared = {
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  modulePathIgnorePatterns: ['<rootDir>/dist', '<rootDir>/.build'],
  testEnvironment: '<rootDir>/__tests__/support/sandbox.js',
  setupFiles: ['<rootDir>/__tests__/support/environment.ts'],
};

export default {
  testTimeout: 120_000,
  maxWorkers: '100%',
  filter: '<rootDir>/__tests__/support/filter.cjs',
  projects: [
    {
      ...shared,
      displayName: 'unit',
      testMatch: ['<rootDir>/__tests__/**/*.test.ts'],
      testPathIgnorePatterns: ['<rootDir>/__tests__/e2e'],
    },
    { ...shared, displayName: 'e2e', testMatch: ['<rootDir>/__tests__/e2e/**/*.test.ts'] },
  ],
};
