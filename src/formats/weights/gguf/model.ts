import type { KeyValue } from '../format.js';

export const tokenKey = (role: string): string => `tokenizer.ggml.${role}_token_id`;

/** The keys of a GGUF file or first split, as llama.cpp looks them up. */
export class GgufModel {
  constructor(readonly keys: ReadonlyMap<string, KeyValue>) {}

  text(key: string): string | undefined {
    const value = this.keys.get(key)?.value;
    return typeof value === 'string' ? value : undefined;
  }

  get architecture(): string {
    return this.text('general.architecture') ?? '';
  }

  /** A key of the architecture, such as `block_count` for `llama.block_count`. */
  key(name: string): KeyValue | undefined {
    return this.keys.get(this.fullName(name));
  }

  /** A few keys that an architecture reads do not start with its name. */
  fullName(name: string): string {
    return /^(xielu|tokenizer)\./.test(name) ? name : `${this.architecture}.${name}`;
  }

  /** A key of the architecture that holds one number, or one for each block. */
  numbers(name: string): number[] {
    const { value, list } = this.key(name) ?? {};
    return (list?.items ?? [value]).filter((item) => typeof item === 'number');
  }

  /** The kinds of tokenizer that have no vocabulary leave the list unread. */
  get tokens(): KeyValue['list'] {
    return this.hasVocabulary ? this.keys.get('tokenizer.ggml.tokens')?.list : undefined;
  }

  tokenId(role: string): number | undefined {
    const id = this.keys.get(tokenKey(role))?.value;
    return typeof id === 'number' ? id : undefined;
  }

  /** Only for the tokens that the summary keeps. */
  tokenText(id = -1): string | undefined {
    return this.tokens?.tokens?.texts[id];
  }

  idOf(text: string): number | undefined {
    const id = Object.entries(this.tokens?.tokens?.texts ?? {}).findLast(([, other]) => other === text)?.[0];
    return id === undefined ? undefined : Number(id);
  }

  get hasVocabulary(): boolean {
    return !['none', 'no_vocab'].includes(this.text('tokenizer.ggml.model') ?? '');
  }

  /** As against a projector, an adapter, an importance matrix, or a model for another program, such as Flux. */
  get isLanguageModel(): boolean {
    if (['mmproj', 'clip-vision', 'adapter', 'imatrix'].includes(this.text('general.type') ?? '')) return false;
    return this.keys.has('tokenizer.ggml.model') || this.key('block_count') !== undefined;
  }
}
