/** What the files of one checkpoint share: `model.fp16-00001-of-00002.safetensors` is model, fp16, safetensors. */
export interface Naming {
    readonly stem: string;
    readonly variant: string;
    readonly extension: string;
}
export interface WeightName extends Naming {
    readonly name: string;
    readonly number?: number;
    /** The N of "of N". */
    readonly total?: number;
}
export declare function readIndexName(name: string): Naming | undefined;
export declare function readWeightName(name: string): WeightName | undefined;
export declare const weightsAmong: (names: readonly string[]) => WeightName[];
export declare const sameNaming: (a: Naming, b: Naming) => boolean;
export declare const familyKey: (file: WeightName) => string;
/** The numbered files, grouped by all but their number. */
export declare const shardFamilies: (weights: readonly WeightName[]) => [WeightName, ...WeightName[]][];
/** The names that a numbered family lacks, up to `most`. One that starts at 0 may end at N - 1 or at N. */
export declare function absentMembers(family: readonly WeightName[], most?: number): string[];
export declare const indexNameFor: ({ stem, variant, extension }: Naming) => string;
export declare function loaderOfStem(stem: string): 'transformers' | 'diffusers' | 'peft' | 'other';
/** Mistral's own layout, adapters and optimiser state lie beside a `config.json` that is not theirs. */
export declare const usesConfig: (stem: string) => boolean;
/** The config that goes with weights of this stem. */
export declare const configNameOf: (stem: string) => string | undefined;
/** A name as a careless copy or another file system might change it. */
export declare const looseName: (name: string) => string;
/** The names in a folder, parsed once for all of its checkpoints. */
interface ParsedNames {
    readonly weights: readonly WeightName[];
    /** The weights that share a naming, in order. */
    namedLike(naming?: Naming): readonly WeightName[];
    /** Each name by its loose form. */
    readonly byLooseName: ReadonlyMap<string, string>;
}
export declare const parsedNames: (names: readonly string[]) => ParsedNames;
export {};
