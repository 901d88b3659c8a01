// What vLLM's quantization methods have in common.
import type { JsonPath } from '../../../../formats/json/json.js';
import type { Matcher } from '../../../../formats/patterns.js';
import type { Tensors } from '../../../../tensors/model.js';
import type { Recipe } from '../../../../tensors/quant/types.js';
import { unique } from '../../../../util/collections.js';
import type { Version, VersionRange } from '../../../../util/versions.js';
import type { Declared } from '../declared.js';
import { type Layer, type Model, pieceNames } from '../layers.js';

/** How vLLM builds a quantized layer. */
export interface Storage extends Recipe {
  /** The tensors that it fills, the payload first. */
  readonly members: readonly string[];
  /** Those of other settings of the same method, for which it has no place. */
  readonly strays?: readonly string[];
  /** It has one scale for the whole weight. */
  readonly isPerTensor?: boolean;
  /** Why it cannot build such a layer after all. */
  readonly refusal?: Refusal;
}

/** `split`: the config says one thing of some pieces of the layer, and another of the rest. Undefined if unknown. */
export type Built = Storage | 'plain' | 'split' | undefined;

export interface Refusal extends VersionRange {
  /** Within the settings. It starts with the field that names the problem. */
  readonly key: JsonPath;
  readonly message: string;
  readonly help: string;
  /** What the key must be, where no other value is right. */
  readonly rightValue?: unknown;
}

export interface Reader {
  /** For use inside `decideEach`. */
  build(layer: Layer): Built;
  /** The setting that keeps layers plain, and how vLLM matches it. One that is an object has `member` under each entry. */
  readonly list?: { readonly field: string; readonly matching: string; readonly member?: object };
  /** What to add to that, where it is not the names of the layer's pieces. */
  entryFor?(layer: Layer): string | undefined;
}

export interface Situation {
  readonly declared: Declared;
  readonly model: Model;
  readonly tensors: Tensors;
  /** vLLM reads the headers of safetensors files to learn what is quantized. */
  readonly isSafetensors: boolean;
  /** The matcher for an entry. All releases share it, so that one that takes too long is given up once. */
  compiled(entry: string, compile: (entry: string) => Matcher): Matcher;
  /** Whether the release is this one of the method's `changes`, or a later one. */
  since(change: Version): boolean;
}

export interface Method {
  /** The releases in which its reading of a config changed. */
  readonly changes: readonly Version[];
  refusals?(declared: Declared): Iterable<Refusal>;
  /** Undefined for a form of it that is not known. */
  reader(situation: Situation): Reader | undefined;
}

/** The one answer that all pieces have. */
export function agreed<Answer>(answers: readonly Answer[]): Answer | 'split' {
  return unique(answers.map((answer) => JSON.stringify(answer))).length > 1 ? 'split' : (answers[0] as Answer);
}

/** Whether a list covers a layer: by the fused name, if `asFused` matches that, or else piece by piece. */
export function isListed(layer: Layer, matches: Matcher, asFused?: Matcher): boolean | 'split' {
  const pieces = pieceNames(layer);
  if (!pieces.length) return matches(layer.name);
  return asFused?.(layer.name) || agreed(pieces.map((piece) => matches(piece)));
}

export const unlessListed = (listed: boolean | 'split', storage: Built): Built =>
  listed === 'split' ? listed : listed ? 'plain' : storage;

/** Full names. Experts and shared experts count as listed if an entry names something in them. */
export function exactList(entries: readonly string[], triesFused: boolean): (layer: Layer) => boolean | 'split' {
  const names = new Set(entries);
  const isNamed = (name: string): boolean => names.has(name);
  const ofExperts = unique(entries.filter((entry) => entry.includes('experts'))).join('\n');
  return (layer) =>
    layer.name.includes('experts') && !pieceNames(layer).length
      ? ofExperts.includes(layer.name)
      : isListed(layer, isNamed, triesFused ? isNamed : undefined);
}

/** Each of the fields, or of their other names, that the settings lack. */
export function* lacking({ settings, name }: Declared, ...fields: [string, ...string[]][]): Iterable<Refusal> {
  for (const [field] of fields.filter((names) => !names.some((one) => Object.hasOwn(settings, one)))) {
    const message = `the ${name} config has no ${field}`;
    yield { key: [field], message, help: `add ${field}, with the value that the quantizer used` };
  }
}
