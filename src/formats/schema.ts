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
  errors?: (Omit<SchemaError, 'path'> & { instancePath: string })[] | null;
};

/** Runs one of the validators in generated/. */
export function schemaErrors(validate: AjvValidator, value: unknown): SchemaError[] {
  if (validate(value)) return [];
  return (validate.errors ?? []).map(({ instancePath, keyword, message, params }) => {
    const steps = instancePath.split('/').slice(1);
    return { path: steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')), keyword, message, params };
  });
}
