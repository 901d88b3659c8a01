// usage: npm run catalogue -- [TYPE]...    Makes the pinned environment if need be, and regenerates the catalogue.
import { runIn } from './environments.js';

for (const args of [['scripts.catalogue', ...process.argv.slice(2)], ['scripts.catalogue.config_facts']]) {
  const { status } = runIn('transformers5', 'python', ['-m', ...args]);
  if (status !== 0) process.exit(status ?? 1);
}
