import { fails } from '../../engine/problem.js';
import * as basic from '../../facts/basic.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import type { Unread } from '../../facts/unread.js';
import type { Form, Tensors } from '../../tensors/model.js';
import { declaredSchemes } from '../../tensors/quant/members.js';
import { isInTransformers } from '../../tensors/quant/methods/index.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { unique } from '../../util/collections.js';
import { list, shorten } from '../../util/words.js';
import { quantConfigMismatch } from './rules.js';

// Files do not record a module's class, but modules of these names are linear in every known model.
export const LINEAR = /\.([qkvo]_proj|qkv|qkv_proj|out_proj|(gate|up|down|gate_up)_proj|(linear_)?fc[12])\.weight$/;

export const formsOf = ({ series }: Tensors): Form[] => series.flatMap(({ forms }) => forms);

export const labelsOf = (forms: readonly Form[]): string =>
  list(unique(forms.map(([{ scheme }]) => scheme?.label ?? '')));

/** Who the checks of this subject speak of, since vLLM reads the same lists in other ways. */
export const loaderOf = ({ loader }: Checkpoint, { method }: Quantization): string =>
  loader === 'transformers' && isInTransformers(method) ? loader : 'the loader';

/** For a pattern of the config that could not be matched. */
export const undecidedSkip = (unread: string): Unread => ({
  what: 'which modules the quantization config covers',
  unread,
});

export const unknownFormSkip = ({ method }: Quantization): Unread => ({
  what: 'quantized modules',
  unread: `shard-lint does not know how this form of "${shorten(method, 40)}" is stored`,
  isUnlearnt: true,
});

/** The packed modules whose scheme the config declares. Absent if there are none. */
const declaredForms: Fact<{ forms: Form[]; quantization: Quantization } | Unread | undefined> = ({ facts }) => {
  if (!facts.tensors) return basic.unreadTensors(facts);
  const { quantization } = facts.tensors;
  if (!quantization?.recipe.schemes.length) return undefined;
  const schemes = declaredSchemes(quantization);
  const forms = formsOf(facts.tensors).filter(([{ scheme }]) => schemes.includes(scheme?.id ?? ''));
  return forms.length ? { forms, quantization } : undefined;
};

export const NEEDS = { tensors: basic.tensors, config: basic.config };

/** For a check that makes sense only where the config and the tensors agree on the scheme. */
export const schemeCheck = {
  rule: quantConfigMismatch,
  impacts: [fails('own')],
  needs: { ...NEEDS, declared: declaredForms },
};
