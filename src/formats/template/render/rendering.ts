import type { TemplateError } from '../scan.js';

/** What transformers passes to a template, as JSON values. */
export type Variables = Readonly<Record<string, unknown>>;

/** An exception that Jinja2 is certain to raise. */
export interface Failure extends Omit<TemplateError, 'help'> {
  /** A `refusal` is raised on purpose. An `accident` depends on the values at hand, and a `defect` does not. */
  readonly kind: 'refusal' | 'accident' | 'defect';
  readonly help?: string;
  /** The variable that was undefined. */
  readonly variable?: string;
  /** The first release of transformers that raises it, unless all do. */
  readonly since?: string;
}

/** One of a prompt, a failure, and the reason why we cannot tell. */
export interface Rendering {
  readonly prompt?: string;
  readonly failure?: Failure;
  readonly unsure?: string;
  readonly steps: number;
}

export class Raised {
  constructor(readonly failure: Failure) {}
}

export class Unsure {
  constructor(readonly reason: string) {}
}

export function raise(cause: string, details?: Partial<Failure>): never {
  throw new Raised({ kind: 'accident', cause, ...details });
}

/** For whatever Jinja2 may do otherwise than we would. */
export function unsure(what: string): never {
  throw new Unsure(`it uses ${what}, which the renderer lacks`);
}
