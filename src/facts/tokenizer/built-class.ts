import { memberOf } from '../../data/entry.js';
import { isGenericTokenizer, withoutFast } from '../../data/libraries.js';
import { probedReleases } from '../../data/releases.js';
import { readData } from '../../data/store.js';
import { isInRange, type Version, type VersionRange } from '../../util/versions.js';
import type { Tokenizer } from './tokenizer.js';

// Which class `AutoTokenizer` builds in each release of transformers 5. A class other than the generic one keeps only
// the vocabulary of tokenizer.json.

const GENERIC = 'TokenizersBackend';

/** The class that some releases register for a model type. */
interface Registered extends VersionRange {
  readonly tokenizer: string;
  /** It wins over the class that the folder names. */
  readonly isForced?: boolean;
}

export interface BuiltClass {
  readonly range: VersionRange;
  /** Without `Fast`. */
  readonly name: string;
  /** In some of these releases, no `tokenizer_class` changes it. */
  readonly isForced: boolean;
}

function classIn(release: Version, { chosen, json }: Tokenizer, registered?: Registered): string {
  const named = withoutFast(chosen.name);
  const isSince = (since: Version): boolean => isInRange(release, { since });
  if (isSince('5.22') && named === 'LlamaTokenizer' && json?.kind === 'byte-level' && !registered?.isForced)
    return GENERIC;
  if (!chosen.namedIn) return registered?.tokenizer ?? GENERIC;
  if (!chosen.modelType || registered?.tokenizer === named) return named;
  if (!registered) return isSince('5.3') ? named : GENERIC;
  if (!isSince('5.6')) return GENERIC;
  if (!isSince('5.7')) return named;
  if (isGenericTokenizer(registered.tokenizer)) return GENERIC;
  return isSince('5.8') && registered.isForced ? registered.tokenizer : named;
}

/** Oldest first. Empty for a class that the folder brings itself. */
export function builtClasses(tokenizer: Tokenizer): BuiltClass[] {
  const { isRemote, modelType = '' } = tokenizer.chosen;
  if (isRemote) return [];
  const table: Record<string, Registered[]> = readData('tables/transformers/registered-tokenizers.json');
  const built: BuiltClass[] = [];
  for (const release of probedReleases('transformers').filter((each) => isInRange(each, { since: '5.0' }))) {
    const registered = memberOf(table, modelType)?.find((range) => isInRange(release, range));
    const name = classIn(release, tokenizer, registered);
    const isForced = Boolean(registered?.isForced) && registered?.tokenizer === name;
    const last = built.pop();
    if (last?.name === name) built.push({ ...last, isForced: last.isForced || isForced });
    else {
      if (last) built.push({ ...last, range: { ...last.range, before: release } });
      built.push({ range: { since: release }, name, isForced });
    }
  }
  return built;
}

/** The others, such as BERT's, build one from their special tokens. */
const KEEP_POST_PROCESSOR = /^(Llama|Gemma|Qwen2|GPT2|CodeGen|Cohere)Tokenizer$/;

/** Whether the newest transformers frames a text as the post-processor of tokenizer.json says. */
export function keepsPostProcessor(tokenizer: Tokenizer): boolean {
  const name = builtClasses(tokenizer).at(-1)?.name;
  return name !== undefined && (isGenericTokenizer(name) || KEEP_POST_PROCESSOR.test(name));
}
