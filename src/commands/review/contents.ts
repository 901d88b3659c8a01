import type { FolderOutline } from '../../engine/diff-types.js';
import { adapterFact } from '../../facts/adapter.js';
import { chatTemplates } from '../../facts/chat-templates.js';
import type { StoredFile } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { embedderFact, isTransformer } from '../../facts/embedder.js';
import { generation, MAX_STOPS } from '../../facts/generation.js';
import type { ModelFolder } from '../../facts/model-folder.js';
import { pipelineFact } from '../../facts/pipeline.js';
import { type Role, roleOf } from '../../facts/roles.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { isUnfetched } from '../../facts/unread.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { asCount } from '../../formats/json/json.js';
import { poolingModes } from '../../formats/pipeline.js';
import type { Tokens } from '../../formats/tokenizer/tokens.js';
import { namesOf, unique } from '../../util/collections.js';
import { sha256 } from '../../util/hash.js';

/** What a reviewer compares in a folder, beyond its weights and config.json. */
export interface Contents {
  readonly folder: ModelFolder;
  readonly outline: FolderOutline;
  readonly tokens?: Tokens;
  /** By name; undefined where the text could not be had. */
  readonly templates: ReadonlyMap<string, string | undefined>;
  /** Its small files and those of its parts, but for a model's config. */
  readonly files: readonly string[];
  /** What the outline lacks, and the pointer that is the reason. */
  readonly unread: readonly (readonly [what: string, file: StoredFile])[];
}

const REVIEWED: readonly (Role | undefined)[] = [
  'vocabulary',
  'tokenizerConfig',
  'template',
  'generationConfig',
  'processorConfig',
  'adapterConfig',
  'pipeline',
  'modules',
  'partConfig',
  'code',
];

const isReviewed = (name: string): boolean => REVIEWED.includes(roleOf(name));

function adapterOutline({ method, rank, rankPattern, targets, base, value }: AdapterConfig): FolderOutline['adapter'] {
  const ranks = rankPattern.flatMap(([, other]) => asCount(other) ?? []).filter((other) => other !== rank);
  return {
    method: method === 'LORA' && value.use_dora ? 'DORA' : method,
    rank,
    otherRanks: ranks.length ? unique(ranks).sort((a, b) => a - b) : undefined,
    alpha: typeof value.lora_alpha === 'number' ? value.lora_alpha : undefined,
    // peft writes a set, in any order.
    targets: typeof targets === 'string' ? [targets] : targets && unique(targets).sort(),
    base,
  };
}

export const contentsFact: Fact<Contents> = async ({ folder, ask }) => {
  const [words, generating, stored] = [await ask(tokenizer), await ask(generation), await ask(chatTemplates)];
  const [adapter, pipeline, embedder] = [await ask(adapterFact), await ask(pipelineFact), await ask(embedderFact)];
  const modules = embedder?.file.json ? embedder.modules : [];
  const parts = [
    ...(pipeline?.parts.map(({ name, className }) => ({ name, class: className })) ?? []),
    ...modules.map(({ path, type, className = type, config }) => ({
      name: path || '.',
      class: className === 'Pooling' && config ? `Pooling (${poolingModes(config).join(', ')})` : className,
    })),
  ];
  const ofParts = [
    ...(pipeline?.parts ?? [])
      .filter(({ hasFolder, kind }) => hasFolder && kind !== 'model')
      .flatMap((part) => part.names.filter(isReviewed).map((name) => `${part.name}/${name}`)),
    ...modules.flatMap((module) => (module.config && !isTransformer(module) && module.file?.name) || []),
  ];
  const sources = [
    ['the vocabulary', words?.tokens.size === undefined ? words?.files[0] : undefined],
    ['special tokens', words?.settingsFile],
    ['stop tokens', generating?.file],
    ['the adapter', adapter?.file],
    ['parts', pipeline?.file ?? embedder?.file],
  ] as const;
  return {
    folder,
    unread: sources.flatMap(([what, file]) => (file && isUnfetched(file) ? [[what, file] as const] : [])),
    outline: {
      vocabulary: words?.tokens.size,
      specialTokens: words && Object.fromEntries([...words.special].sort()),
      stopTokens: generating?.stop?.ids.map((id, i) => ({
        id,
        text: i < MAX_STOPS ? words?.tokens.textOf(id) : undefined,
      })),
      templates: stored.length ? namesOf(stored) : undefined,
      adapter: adapter?.config && adapterOutline(adapter.config),
      pipeline: pipeline?.className,
      parts: parts.length ? parts : undefined,
    },
    tokens: words?.tokens,
    templates: new Map(stored.map(({ name, template }) => [name, template?.text])),
    files: unique([...folder.names.filter(isReviewed), ...ofParts]),
  };
};

async function digestOf(folder: ModelFolder, name: string): Promise<string | undefined> {
  const { oid } = await folder.file(name);
  const bytes = oid ? undefined : (await folder.bytes(name)).bytes;
  return bytes ? sha256(bytes) : oid;
}

/** Whether a file of both folders is known to differ. A pointer's size and hash stand for its content. */
export async function differs(before: ModelFolder, after: ModelFolder, name: string): Promise<boolean> {
  const [from, to] = [(await before.file(name)).size, (await after.file(name)).size];
  if (from === undefined || to === undefined) return false;
  if (from !== to) return true;
  const digests = [await digestOf(before, name), await digestOf(after, name)];
  return digests.every(Boolean) && digests[0] !== digests[1];
}
