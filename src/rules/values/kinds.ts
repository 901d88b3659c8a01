// What a tensor is for, as far as that decides which values it may hold. The names are PyTorch's and GGUF's.

import type { Layout } from '../../formats/weights/format.js';
import { hasTokenRows, LANGUAGE_HEAD } from '../../tensors/roles.js';

/** The packed values of a quantized module, or its plain ones. */
const PAYLOAD = /(^|\.)(weight|qweight|weight_packed|q_weight|W_q|_weight_qdata|weight(\._data)+)$|_proj(_blocks)?$/;
const NORM = /(norm(_f|_?\d)?|(^|\.)ln_?(f|\d|post|pre|final|attn|mlp)?)\.(weight|gamma)$/i;
/** The half of an adapter that starts at zero, so that training starts from the base model. */
const FRESH = /(^|[._])(lora_B|lora_b|lora[._]up|lora_embedding_A|oft_R)(\.|$)/;
/** Tables that are computed, or that a model may never train. */
const TABLE = /token_type|token_types|(^|[._])(pos|positions?|wpe)([._]|$)|mask/;
/** Integers that their quantizer may store under a float dtype. */
const DISGUISED = /\.(W_q|qweight|indices|res_indices|outlier_indices|perm|tables2)$/;
/** Added to scores before a softmax or a top-k, where minus infinity switches an entry off. */
const MASK = /mask|(attn|attention)[._]bias$|(logits|correction|position|head|probs_b)[._]bias$|A_log$/;
/** The limits of a clamp or of an observer, which start at infinity. */
const LIMIT = /(^|[._])(min|max)(_vals?)?$/;

const moduleOf = (name: string): string => name.replace(/\.[^.]+$/, '');

export type Kind = 'tokens' | 'norm' | 'fresh' | 'matrix' | 'other';

/** `tokens` is an embedding or a head: a row for each token. */
export function kindOf({ name, layout: { shape } }: { name: string; layout: Layout }): Kind {
  if (FRESH.test(name)) return 'fresh';
  if (shape.length === 1 && NORM.test(name)) return 'norm';
  if (shape.length < 2 || !PAYLOAD.test(name) || TABLE.test(name)) return 'other';
  const hasTokens = hasTokenRows(moduleOf(name)) || /^(token_embd|output)\.weight$/.test(name);
  // One within a numbered layer belongs to a draft model or another side branch.
  return hasTokens && !/\.\d+\./.test(name) ? 'tokens' : 'matrix';
}

export const isHead = (name: string): boolean => LANGUAGE_HEAD.test(moduleOf(name)) || name.startsWith('output.');

/** bitsandbytes can pack into any dtype. `has` tells whether the checkpoint has a tensor. */
export const holdsPackedBits = (name: string, has: (name: string) => boolean): boolean =>
  DISGUISED.test(name) || has(`${name}.absmax`) || has(`${name}.quant_map`);

export const isMask = (name: string): boolean => MASK.test(name);
export const isLimit = (name: string): boolean => LIMIT.test(name);

/** The model types whose norms multiply by one plus the stored weight, in transformers 5.27. */
export const OFFSET_NORMS =
  /^(gemma[23]?|(recurrent_|vault|t5|pali|shield)gemma2?|nemotron|qwen3_(next|5|5_moe)|qwen4(_exp|_moe)?|step3p[57]|minimax_m3_vl|muse_(glimmer|spark)|moonshine_streaming|videoprism)(_(text|vision|assistant)\w*)?$/;
