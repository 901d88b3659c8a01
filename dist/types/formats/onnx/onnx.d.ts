import { type Damage } from '../weights/damage.js';
import type { Ranges } from '../weights/format.js';
/** A tensor whose values are in another file. */
export interface ExternalTensor {
    readonly name: string;
    /** These three are text in the file. */
    readonly location?: string;
    readonly offset?: string;
    readonly length?: string;
    /** By its shape, if its type is known. */
    readonly bytes?: number;
}
export interface OnnxModel {
    readonly damage?: Damage;
    /** Those that the graph uses: ONNX Runtime drops the others unread. */
    readonly external: readonly ExternalTensor[];
    /** Why there may be more of them. */
    readonly unfinished?: string;
}
/** Walks the protocol buffer of a file that is not empty, and steps over the values of its tensors. */
export declare function readOnnx(file: Ranges, { isCostly }: {
    isCostly: boolean;
}): Promise<OnnxModel>;
