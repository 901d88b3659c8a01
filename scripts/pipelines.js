// usage: node scripts/pipelines.js    Asks the pinned diffusers for its classes, and writes src/generated/pipelines.ts.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { askPython, ROOT } from './environments.js';

const [{ version, pipelines, models, schedulers }] = askPython('transformers4', 'pipelines');
const lines = (items) => items.map((item) => `  ${JSON.stringify(item)},\n`).join('');

writeFileSync(
  join(ROOT, 'src/generated/pipelines.ts'),
  `// Generated from diffusers by scripts/pipelines.js.

export const DIFFUSERS_VERSION = "${version}";

/** Parts, with "?" after those that may be left out, and the classes that take them. */
export const PIPELINES: readonly (readonly [string, readonly string[]])[] = [
${lines(pipelines)}];

export const MODEL_CLASSES: readonly string[] = [
${lines(models)}];

export const SCHEDULER_CLASSES: readonly string[] = [
${lines(schedulers)}];
`,
);
