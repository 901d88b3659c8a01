import { callError } from './calls.js';
import { type Features, writtenFeatures } from './features.js';
import { render } from './render/interpreter.js';
import type { Rendering, Variables } from './render/rendering.js';
import { type Piece, scan, type TemplateError } from './scan.js';
import { structureError } from './structure.js';
import { treeOf, type Use } from './tree.js';

/** A parsed chat template. */
export interface Template {
  readonly text: string;
  /** Why Jinja2 cannot compile it. */
  readonly error?: TemplateError;
  /** What fails only for the conversations that reach it. */
  readonly branchError?: TemplateError;
  /** Its text and strings, in order. */
  readonly literals: readonly string[];
  /** The variables and attributes that it names, such as `eos_token`. */
  readonly names: ReadonlySet<string>;
  /** Its names and strings, in order. Empty where it has syntax that the parser lacks. */
  readonly uses: readonly Use[];
  features(): Features;
  /** `reached` gains the features that the rendering comes to. */
  render(variables: Variables, reached?: Features): Rendering;
}

function contentsOf(pieces: readonly Piece[]): Pick<Template, 'literals' | 'names'> {
  const literals: string[] = [];
  const names = new Set<string>();
  for (const piece of pieces) {
    if (piece.kind === 'text') literals.push(piece.text);
    else {
      for (const { kind, text } of piece.lexemes) {
        if (kind === 'string') literals.push(text.slice(1, -1));
        else if (kind === 'name') names.add(text);
      }
    }
  }
  return { literals, names };
}

/** The parser refuses some valid Jinja, so its failure proves nothing: syntax is checked from the delimiters and tags. */
export function parseTemplate(text: string): Template {
  const { pieces, error: syntaxError = structureError(pieces) } = scan(text);
  const tree = syntaxError ? undefined : treeOf(pieces);
  const error = syntaxError ?? (tree && callError(tree, false));
  const unrendered: Rendering = error
    ? { failure: { ...error, kind: 'defect' }, steps: 0 }
    : { unsure: 'it has syntax that the parser lacks', steps: 0 };
  return {
    text,
    error,
    branchError: tree && callError(tree, true),
    ...contentsOf(pieces),
    uses: tree?.uses ?? [],
    features: () => writtenFeatures(text, pieces),
    render: (variables, reached) => (tree && !error ? render(tree.root, variables, reached) : unrendered),
  };
}
