import { namesOf } from '../util/collections.js';
import { type Run, runsWithout } from '../util/ranges.js';
import type { Block, Parameter, Stack, Tensor } from './model.js';
import { MTP } from './roles.js';

export const parameterName = ({ block, series }: Parameter): string => block.prefix + series.key;

/** A name with `*` for its numbers. */
export const templateOf = (name: string): string => name.replace(/(?<=^|[._])\d+(?=\.|$)/g, '*');

/** The numbers of blocks, and not those in a word such as `ln_1`. */
export const BLOCK_NUMBER = /(?<=^|\.)\d+(?=\.|$)/g;

export const withoutBlockNumbers = (name: string): string => name.replace(BLOCK_NUMBER, '*');

export const withoutWeight = (name: string): string => (name.endsWith('.weight') ? name.slice(0, -7) : name);

/** The name that quantization configs use, such as `model.layers.7.mlp.up_proj`. */
export const moduleName = (parameter: Parameter): string => withoutWeight(parameterName(parameter));

export const tensorsOf = (parameter: Parameter): Tensor[] => Object.values(parameter.members);

export const tensorNames = (parameters: readonly Parameter[]): string[] =>
  parameters.flatMap((parameter) => namesOf(tensorsOf(parameter)));

/** The one tensor of a parameter that is not quantized. */
export const plainTensor = ({ scheme, members }: Parameter): Tensor | undefined =>
  scheme ? undefined : (members.weight ?? members['']);

/** The name that a member has, or would have. */
export function memberName(parameter: Parameter, member: string): string {
  const name = parameterName(parameter);
  return /(^|\.)weight$/.test(name) ? name.slice(0, -'weight'.length) + member : name + member;
}

export const stackName = (stack: Stack): string => stack.prefix.replace(/[._]$/, '');

export const blockName = (block: Block): string => block.prefix.slice(0, -1);

/** One more than the highest number. */
export const stackLength = (stack: Stack): number => (stack.blocks.at(-1)?.number ?? -1) + 1;

/** The numbers below `length` that a stack lacks. */
export const gapsIn = ({ blocks }: Stack, length: number): Run[] =>
  runsWithout(
    blocks.map(({ number }) => number),
    length,
  );

export const isExperts = (stack: Pick<Stack, 'prefix'>): boolean => /(?<!shared_)experts?[._]$/.test(stack.prefix);

/** Multi-token prediction, which transformers leaves out on loading. */
export const isMtpName = (name: string): boolean => MTP.test(name);

/** Any tensor of a block, to point at. */
export function someTensor(block: Block): string | undefined {
  const [parameter] = block.parameters.values();
  const inner = block.stacks[0]?.blocks[0];
  return parameter ? tensorsOf(parameter)[0]?.name : inner && someTensor(inner);
}

/** The layer that a block is, or lies in. */
export const outermost = (block: Block): Block => (block.stack?.parent.stack ? outermost(block.stack.parent) : block);
