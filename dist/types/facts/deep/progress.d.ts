/** How much of one checkpoint's data has been read. */
export interface DeepProgress {
    readonly path: string;
    readonly doneBytes: number;
    readonly totalBytes: number;
}
/** What a deep run read whole, and the part of that which it compared with an expected hash. */
export interface DeepTotals {
    readonly filesRead: number;
    readonly bytesRead: number;
    readonly filesHashed: number;
    readonly bytesHashed: number;
}
