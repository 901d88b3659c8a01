import type { JsonPath } from './json/json.js';
export interface SchemaError {
    readonly path: JsonPath;
    readonly keyword: string;
    readonly message: string;
    readonly params: {
        readonly type?: string;
        readonly additionalProperty?: string;
        readonly allowedValues?: readonly string[];
    };
}
type AjvValidator = ((value: unknown) => boolean) & {
    errors?: (Omit<SchemaError, 'path'> & {
        instancePath: string;
    })[] | null;
};
/** Runs one of the validators in generated/. */
export declare function schemaErrors(validate: AjvValidator, value: unknown): SchemaError[];
export {};
