import { AsyncLocalStorage } from 'node:async_hooks';
import { devNull } from 'node:os';

// No test may see the developer's git, tokens or CI, and both clients default to public hosts.
for (const name of Object.keys(process.env)) {
  if (
    /^(GIT_|GITHUB_|GH_|HF_|HUGGING|TRANSFORMERS_|INPUT_|PRE_COMMIT|RUNNER_|FORCE_COLOR|NO_COLOR)|_proxy$/i.test(name)
  )
    delete process.env[name];
}

const CLOSED_PORT = 'http://127.0.0.1:1';

Object.assign(process.env, {
  HF_ENDPOINT: CLOSED_PORT,
  HF_TOKEN_PATH: devNull,
  GITHUB_API_URL: CLOSED_PORT,
  GITHUB_SERVER_URL: CLOSED_PORT,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
});

const shared = process.env;
const scoped = new AsyncLocalStorage();
Object.defineProperty(process, 'env', { get: () => scoped.getStore() ?? shared, configurable: true });

/** Gives `work` more variables in `process.env`, unseen by tests that run beside it. */
export const withEnvironment = (env, work) => scoped.run({ ...process.env, ...env }, work);
