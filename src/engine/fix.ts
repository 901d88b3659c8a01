import type { JsonPath } from '../formats/json/json.js';

/** One change to one file. `file` and `to` are paths as the facts give them. */
export type FileEdit =
  | { readonly op: 'set'; readonly file: string; readonly key: JsonPath; readonly value: unknown }
  | { readonly op: 'unset'; readonly file: string; readonly key: JsonPath }
  /** The whole file, which need not exist. The text is made only when the fix is applied. */
  | { readonly op: 'write'; readonly file: string; text(): string }
  | { readonly op: 'rename'; readonly file: string; readonly to: string }
  /** In one safetensors file. */
  | { readonly op: 'rename-tensors'; readonly file: string; nameOf(tensor: string): string };

export interface Fix {
  /** Such as "set hidden_size to 64". */
  readonly title: string;
  /** `safe`: the files leave one right answer. `unsafe`: it chooses, such as the tensors over the config. */
  readonly safety: 'safe' | 'unsafe';
  readonly edits: readonly FileEdit[];
}

export const safeFix = (title: string, ...edits: FileEdit[]): Fix => ({ title, safety: 'safe', edits });

export const unsafeFix = (title: string, ...edits: FileEdit[]): Fix => ({ title, safety: 'unsafe', edits });

export const setKey = ({ path }: { path: string }, key: JsonPath, value: unknown): FileEdit => ({
  op: 'set',
  file: path,
  key,
  value,
});

export const unsetKey = ({ path }: { path: string }, key: JsonPath): FileEdit => ({ op: 'unset', file: path, key });
