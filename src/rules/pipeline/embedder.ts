import { newestRelease } from '../../data/releases.js';
import { fails } from '../../engine/problem.js';
import type { Fact } from '../../facts/context.js';
import { isConverted } from '../../facts/converted-weights.js';
import { type Embedder, embedderFact } from '../../facts/embedder.js';
import { isUnfetched, type Unread, unreadFile } from '../../facts/unread.js';
import { asObject, objectIn } from '../../formats/json/json.js';
import { isLaterRelease } from '../../util/versions.js';
import { invalidPipeline } from './rules.js';

export const LOADER = 'sentence-transformers';

/** A later release may have added a class, a key or a value. */
export const isNewerThanData = ({ settings }: Embedder): boolean =>
  isLaterRelease(asObject(objectIn(settings)?.__version__)?.sentence_transformers, newestRelease(LOADER));

const what = 'the embedder’s modules';

/** An embedder whose modules are at hand, and meant for sentence-transformers. */
export const readableEmbedder: Fact<Embedder | Unread | Unread<Embedder> | undefined> = async ({ ask }) => {
  const embedder = await ask(embedderFact);
  if (!embedder) return undefined;
  if (await ask(isConverted)) return { what, unread: 'its weights are for another runtime' };
  if (embedder.whyUnread) return { what, unread: embedder.whyUnread };
  return isUnfetched(embedder.file) ? { ...unreadFile(embedder.file, what), known: embedder } : embedder;
};

/** Without modules.json the loader opens no module, so nothing in them counts. */
const listedEmbedder: typeof readableEmbedder = async ({ ask, answer }) =>
  (await ask(embedderFact))?.file.state === 'absent' ? undefined : answer(readableEmbedder);

/** What the checks of an embedder’s modules share. */
export const embedderCheck = {
  rule: invalidPipeline,
  impacts: [fails(LOADER)],
  needs: { embedder: listedEmbedder },
};
