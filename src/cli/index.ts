import { codeOf } from '../util/errors.js';
import { onStrayFailure } from '../util/stray-failure.js';
import { failureText, main } from './main.js';

function onWriteError(error: unknown): void {
  // A reader such as `head` may stop early, and the verdict still stands.
  if (codeOf(error) === 'EPIPE') return;
  process.stderr.write(`shard-lint: cannot write the report (${codeOf(error)})\n`);
  process.exitCode = 2;
}

async function run(): Promise<void> {
  const { stdout, stderr, status } = await main(process.argv.slice(2), process.cwd());
  process.exitCode = status;
  if (stdout) process.stdout.on('error', onWriteError).write(stdout);
  // With nowhere to report a closed pipe, the status must still stand.
  if (stderr) process.stderr.on('error', () => {}).write(stderr);
}

onStrayFailure((error) => console.error(failureText(error).trimEnd()));
void run();
