import { readData } from './store.js';

/** What tells the weights of an architecture from another's. What is not known is empty or 0. */
export interface TimmOutline {
  readonly first: string;
  readonly classifier: string;
  /** Of the classifier's input. */
  readonly width: number;
  /** The weights with two axes or more, the classifier's among them. */
  readonly matrices: number;
}

/** The architectures of each outline, whose fields are joined by spaces. */
const table = (): Record<string, readonly string[]> => readData('tables/timm/architectures.json');

export const timmArchitectures = (): string[] => Object.values(table()).flat();

export function timmOutline(architecture: string): TimmOutline | undefined {
  const [key] = Object.entries(table()).find(([, names]) => names.includes(architecture)) ?? [];
  const [first = '', classifier = '', width = 0, matrices = 0] = key?.split(' ') ?? [];
  return key === undefined ? undefined : { first, classifier, width: Number(width), matrices: Number(matrices) };
}
