// The checks of this folder are about sound tensors that transformers cannot take, though another engine may.
import { newestRelease } from '../../../data/releases.js';
import { fails, hasNamedTensors, type Impact, loadsWrong } from '../../../engine/check.js';
import { comparisonOf } from '../../../expect/compare.js';
import { storedShape } from '../../../expect/conversions.js';
import type { Match, Placement } from '../../../expect/match.js';
import * as basic from '../../../facts/basic.js';
import type { Fact } from '../../../facts/context.js';
import type { Unread } from '../../../facts/unread.js';
import type { Parameter } from '../../../tensors/model.js';
import { withoutWeight } from '../../../tensors/parameters.js';
import { declaredInConfig } from '../../../tensors/quant/declaration.js';
import { declaredSchemes } from '../../../tensors/quant/members.js';
import type { Quantization } from '../../../tensors/quant/types.js';
import { quantConfigMismatch } from '../rules.js';

/** The `quantization_config` of a folder that is transformers' own, whether or not its tensors are known. */
export const settingsIn: Fact<Quantization | undefined> = ({ facts: { checkpoint, config, tensors } }) => {
  if (checkpoint.loader !== 'transformers' || !hasNamedTensors(checkpoint) || !config) return undefined;
  const declared = tensors ? tensors.quantization : declaredInConfig(config);
  return declared?.key.at(-1) === 'quantization_config' ? declared : undefined;
};

/** The same, for a check that compares it with the tensors. */
export const quantization: Fact<Quantization | Unread | undefined> = async ({ facts, ask }) => {
  const declared = await ask(settingsIn);
  return declared && !facts.tensors ? basic.unreadTensors(facts) : declared;
};

/** Where the stored tensors go in the model. Absent for a class that the catalogue lacks. */
export const match: Fact<Match | undefined> = async ({ ask }) => (await ask(comparisonOf))?.catalogueDiff?.match;

export const transformersCheck = {
  rule: quantConfigMismatch,
  impacts: [fails('transformers', { isAdvisory: true })],
  needs: { quantization },
};

/** Where config and tensors plainly disagree, or vLLM minds the same modules, that finding comes first. */
export const AFTER_MISMATCHES = { stage: 'structure' } as const;

/** A list that is no list is read as an empty one, and so seems to disagree with the tensors. */
export const BEFORE_MISMATCHES = { stage: 'index', explains: [{ about: 'quantization' }] } as const;

export const refuses = (does: string, since?: string): Impact =>
  fails('transformers', { since, does, isAdvisory: true });

export const misloads = (does: string, since?: string): Impact =>
  loadsWrong('transformers', { since, does, isAdvisory: true });

/** For what depends on the model's classes and names in memory, which are known for the newest release alone. */
export function surelyInNewest(impact: Impact): Impact[] {
  const newest = newestRelease('transformers');
  return [
    { ...impact, since: newest },
    { ...impact, before: newest, does: undefined, unproven: true },
  ];
}

export const isPackedAsDeclared = ({ scheme }: Parameter, declared: Quantization): boolean =>
  scheme !== undefined && declaredSchemes(declared).includes(scheme.id);

/** The name that the module has in memory. */
export const builtName = ({ destination }: Placement): string => withoutWeight(destination.names[0] ?? '');

/** The sizes of a stored weight before packing, by the config, so that no header is needed. */
export const sizesOf = ({ expectedTensor, destination }: Placement): (number | undefined)[] =>
  (expectedTensor && storedShape(expectedTensor, destination.rule).shape?.map(({ value }) => value)) ?? [];

export const parametersOf = (placements: readonly Placement[]): Parameter[] =>
  placements.flatMap(({ stored }) => stored.parameters);

export const ELSEWHERE = 'or load it with the engine that it was made for, and name that as the target';
