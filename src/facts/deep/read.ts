import { type Damage, Refusal } from '../../formats/weights/damage.js';
import type { Place } from '../../formats/weights/format.js';
import { readWeights } from '../../formats/weights/read.js';
import { hashInName } from '../../sources/named-by-hash.js';
import { type ScanRequest, scanFiles } from '../../sources/scan/scan.js';
import type { Content } from '../../sources/source.js';
import { unique } from '../../util/collections.js';
import { changedWhileRead } from '../../util/errors.js';
import { folderOf, isHubPath, joinPath } from '../../util/paths.js';
import type { Files, Shard } from '../checkpoint.js';
import { type Context, openContext } from '../context.js';
import { checkpointsAt, mainOf } from '../discover.js';
import type { ModelFolder } from '../model-folder.js';
import { type Opened, openFiles } from '../stored-files.js';
import type { Unread } from '../unread.js';
import { forgottenShards, weightFiles } from '../weight-files.js';
import { downloadHashes, listedHashes, stagedHashes } from './expected-hashes.js';
import type { DeepFile, DeepReading, Obstacle } from './types.js';

/**
 * Git can give a blob only from its start, so one is held whole. GitHub refuses any that is larger.
 * @limit Bytes of a file stored in git itself that `--deep` reads.
 */
const MAX_BLOB_BYTES = 100 * 2 ** 20;

const shardsOf = (files: Files): Shard[] => [...weightFiles(files), ...forgottenShards(files)];

/** The weights of a folder's checkpoints, each of which reads its files itself. */
async function claimedIn(folder: ModelFolder, except?: Context): Promise<string[]> {
  const names: string[] = [];
  for (const ref of await checkpointsAt(folder.source, folder.path, folder.names)) {
    const { facts } = ref.path === except?.ref.path ? except : await openContext(folder, ref, { require: 'index' });
    for (const { name } of shardsOf(facts.files)) names.push(name);
  }
  return names;
}

/** The files that no checkpoint has as weights, such as the tokenizer. One checkpoint of the folder takes them. */
async function otherFiles(context: Context, listed: readonly string[]): Promise<string[]> {
  const { folder, ref, facts } = context;
  if (!facts.checkpoint.isMain) {
    const all = facts.checkpoint.format === 'gguf' ? await checkpointsAt(folder.source, folder.path, folder.names) : [];
    if (mainOf(all) || all[0]?.path !== ref.path) return [];
  }
  const claimed = new Set(await claimedIn(folder, context));
  const takenBelow = new Set<string>();
  for (const below of unique(listed.map(folderOf)).filter((name) => folder.folders.includes(name))) {
    const part = await folder.at(below);
    const hasCheckpoint = (await checkpointsAt(part.source, part.path, part.names)).length > 0;
    if (hasCheckpoint) for (const name of part.names) takenBelow.add(joinPath(below, name));
  }
  return unique([...folder.names, ...listed]).filter((name) => !claimed.has(name) && !takenBelow.has(name));
}

function obstacleOf({ file, content }: Opened, shard?: Shard): Obstacle | undefined {
  if (shard?.cause || file.fault || (shard && file.size === 0)) return 'damaged';
  if (content?.diskPath) return undefined;
  if (file.oid) return 'lfs-pointer';
  if (!content) return file.standIn ? 'other-pointer' : 'absent';
  return content.size > MAX_BLOB_BYTES ? 'large-blob' : undefined;
}

/** The header is read again, since only now is the file watched for changes. */
async function placesIn(
  { name, path, header, size }: Shard,
  content: Content,
  onDamage: (damage: Damage) => void,
): Promise<Place[]> {
  const table = await readWeights(name, content);
  if (!table.places || table.damage || content.size !== size || table.header?.names.length !== header?.names.length)
    throw changedWhileRead(path);
  return table.places().catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    onDamage(error.damage);
    return [];
  });
}

export async function readDeeply(context: Context): Promise<DeepReading> {
  const { folder, facts, runContext, ref } = context;
  const shards = new Map(facts.files.isSuperseded ? [] : shardsOf(facts.files).map((shard) => [shard.name, shard]));
  if (isHubPath(folder.path)) {
    const files = [...shards.values()].map(
      (shard): DeepFile => ({ ...shard, isShard: true, expectedHashes: [], obstacle: 'remote' }),
    );
    return { files, skips: [] };
  }
  const skips: Unread[] = [];
  const { listed, malformed } = await listedHashes(folder, skips);
  const opened = await openFiles(
    folder,
    unique([...shards.keys(), ...(await otherFiles(context, [...listed.keys()]))]),
  );
  const staged = await stagedHashes(opened, skips);
  const downloaded = downloadHashes(opened, skips);
  const requests = new Map<DeepFile, ScanRequest>();
  const damages = new Map<DeepFile, Damage>();
  const files = opened.flatMap((one) => {
    const { file, content } = one;
    const shard = shards.get(file.name);
    if (shard?.header && !shard.isLocked && !content) throw changedWhileRead(file.path);
    const named = content?.diskPath ? hashInName(content.diskPath) : undefined;
    const expectedHashes = [named, staged.get(one), downloaded.get(one), ...(listed.get(file.name) ?? [])].filter(
      (expectedHash) => expectedHash !== undefined,
    );
    if (!shard && !expectedHashes.length && !file.oid) return [];
    const result: DeepFile = { ...file, isShard: Boolean(shard), expectedHashes, obstacle: obstacleOf(one, shard) };
    // A pointer of another size is known to differ.
    const wantsHash = expectedHashes.some(
      (expectedHash) => expectedHash.by !== 'pointer' || expectedHash.size === file.size,
    );
    if (content && !result.obstacle && (wantsHash || shard?.header)) {
      const places = shard?.header && (() => placesIn(shard, content, (damage) => damages.set(result, damage)));
      requests.set(result, { path: file.path, content, places, wantsHash });
    }
    return [result];
  });
  const onProgress = (doneBytes: number, totalBytes: number) =>
    runContext.onDeepProgress?.({ path: ref.path, doneBytes, totalBytes });
  const scans = await scanFiles([...requests.values()], { onProgress });
  const scanOf = new Map([...requests.keys()].map((file, i) => [file, scans[i]]));
  const finished = (file: DeepFile): DeepFile => {
    const lateDamage = damages.get(file);
    return { ...file, scan: scanOf.get(file), lateDamage, obstacle: lateDamage ? 'damaged' : file.obstacle };
  };
  return { files: files.map(finished), skips, malformed };
}
