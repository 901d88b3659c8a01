import { defineFolderCheck, fails, loadsWrong, type Problem, valueAt } from '../../engine/check.js';
import type { Embedder, EmbedderModule } from '../../facts/embedder.js';
import { asObject } from '../../formats/json/json.js';
import { poolingModes } from '../../formats/pipeline.js';
import { list } from '../../util/words.js';
import { unreadableProblems } from '../small-files.js';
import { readableEmbedder } from './embedder.js';
import { invalidPipeline } from './rules.js';

const ENTRY_KEYS = ['name', 'path', 'type'];

function* unlistedProblems({ modules }: Embedder): Iterable<Problem> {
  const isMean = ({ className, config }: EmbedderModule): boolean =>
    className === 'Pooling' && (!config || poolingModes(config).join() === 'mean');
  yield {
    subject: 'modules.json',
    impacts: [loadsWrong('sentence-transformers')],
    unproven: modules.every(isMean),
    message: `there is no modules.json, so sentence-transformers ignores ${list(modules.map(({ path }) => `${path}/`))} and falls back to plain mean pooling`,
    help: 'restore modules.json from the source model',
    at: modules[0]?.config && modules[0].file && { file: modules[0].file.path },
    lacks: ['modules.json'],
  };
}

const isGiven = (value: unknown, key: string): boolean =>
  key === 'name' ? value !== undefined : typeof value === 'string';

function* listProblems({ file }: Embedder): Iterable<Problem> {
  const entries = file.json?.value;
  for (const [position, entry] of (Array.isArray(entries) ? entries : []).entries()) {
    const missing = ENTRY_KEYS.filter((key) => !isGiven(asObject(entry)?.[key], key));
    if (!missing.length) continue;
    const message = `an entry of modules.json has no ${list(missing)}, so loading fails`;
    return yield { subject: 'entry', message, help: 'restore the file', at: valueAt(file, position) };
  }
  if (entries === undefined || (Array.isArray(entries) && entries.length)) return;
  const message = 'modules.json is not a list of modules, so loading fails';
  yield { subject: 'entry', message, help: 'restore the file', at: { file: file.path } };
}

export const moduleList = defineFolderCheck({
  rule: invalidPipeline,
  what: 'the embedder’s modules',
  impacts: [fails('sentence-transformers')],
  needs: { embedder: readableEmbedder },
  *run({ checkpoint, embedder }) {
    if (embedder.file.state === 'absent') return yield* unlistedProblems(embedder);
    yield* unreadableProblems(embedder.file, checkpoint);
    yield* listProblems(embedder);
  },
});
