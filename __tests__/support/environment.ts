import { AsyncLocalStorage } from 'node:async_hooks';
import { devNull } from 'node:os';

// No test may see the developer's git, tokens or CI, and both clients default to public hosts.
// Nor does any need certificates, which take longer to load than Node itself.
for (const name of Object.keys(process.env)) {
  if (
    /^(GIT_|GITHUB_|GH_|HF_|HUGGING|TRANSFORMERS_|INPUT_|PRE_COMMIT|RUNNER_|NODE_EXTRA_CA|FORCE_COLOR|NO_COLOR)|_proxy$/i.test(
      name,
    )
  )
    delete process.env[name];
}

const CLOSED_PORT = 'http://127.0.0.1:1';

Object.assign(process.env, {
  HF_ENDPOINT: CLOSED_PORT,
  HF_TOKEN_PATH: devNull,
  HF_HUB_CACHE: devNull,
  GITHUB_API_URL: CLOSED_PORT,
  GITHUB_SERVER_URL: CLOSED_PORT,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  // Nothing that git would do for a repository that lasts.
  GIT_TEMPLATE_DIR: '',
  GIT_CONFIG_PARAMETERS: "'maintenance.auto=false' 'core.fsync=none'",
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
});

const shared = process.env;
const scoped = new AsyncLocalStorage();
Object.defineProperty(process, 'env', { get: () => scoped.getStore() ?? shared, configurable: true });

let running = 0;

/** Gives `work` more variables in `process.env`, unseen by tests that run beside it. */
export async function withEnvironment(env, work) {
  running++;
  try {
    return await scoped.run({ ...process.env, ...env }, work);
  } finally {
    // While it is on, it slows every promise of the worker, in later test files too.
    if (--running === 0) scoped.disable();
  }
}
