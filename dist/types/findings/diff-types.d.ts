/** A checkpoint in a few figures. Whatever is absent is unknown. */
export interface Outline {
    readonly path: string;
    readonly architecture?: string;
    /** "none" for plain weights. */
    readonly scheme?: string;
    readonly tensors?: number;
    readonly parameters?: number;
    readonly bytes?: number;
    readonly shards: number;
    readonly layers?: number;
    readonly experts?: number;
}
export interface Change {
    readonly kind: 'figure' | 'renamed' | 'experts' | 'quantised' | 'added' | 'removed' | 'shape' | 'dtype' | 'storage' | 'config';
    /** One line that needs no other. */
    readonly summary: string;
    readonly from?: string;
    readonly to?: string;
    /** Of what the summary counts: tensors, modules or shards. */
    readonly count?: number;
    /** Written with ranges. */
    readonly names?: readonly string[];
}
export interface Diff {
    readonly before: Outline;
    readonly after: Outline;
    readonly changes: readonly Change[];
    /** What could not be compared. */
    readonly skipped: readonly string[];
}
