const BLOCK = /^((?:\w+\.)?blk|posnet|convnext)\.(0|[1-9]\d{0,8})\.(.*)/s;

/** -1 outside the blocks. */
export const blockNumberOf = (name: string): number => Number(BLOCK.exec(name)?.[2] ?? -1);

/** Such as `blk.*.attn_q.weight`. */
export const kindOf = (name: string): string => name.replace(BLOCK, '$1.*.$3');

export const moduleOf = (name: string): string => name.replace(BLOCK, '$3').replace(/\.(weight|bias)$/, '');
