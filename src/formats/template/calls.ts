import { shorten, words } from '../../util/words.js';
import type { TemplateError } from './scan.js';
import { isSlipOf } from './spelling.js';
import { GENERATION, TEST } from './tokens.js';
import type { Tree } from './tree.js';

const KNOWN = {
  filter: words(`
  abs attr batch capitalize center count d default dictsort e escape filesizeformat first float forceescape format
  groupby indent int items join last length list lower map max min pprint random reject rejectattr replace reverse round
  safe select selectattr slice sort string striptags sum title tojson trim truncate unique upper urlencode urlize
  wordcount wordwrap xmlattr`),
  test: words(`
  boolean callable defined divisibleby eq equalto escaped even false filter float ge greaterthan gt in integer iterable
  le lessthan lower lt mapping ne none number odd sameas sequence string test true undefined upper == != < <= > >=`),
};

/** The filter or test that an unknown one seems to be a slip for. */
export const meantCall = (what: keyof typeof KNOWN, name: string): string | undefined =>
  KNOWN[what].includes(name) ? undefined : KNOWN[what].find((known) => isSlipOf(name, known));

/** Undefined if Jinja2 has a filter or test of that name. */
export function unknownCall(what: keyof typeof KNOWN, name: string): TemplateError | undefined {
  if (KNOWN[what].includes(name)) return undefined;
  const meant = meantCall(what, name);
  const help = meant ? `write ${meant}` : `use a ${what} that Jinja2 has`;
  return { cause: `there is no ${what} ${shorten(name, 40)}`, help };
}

/** The first unknown filter or test: of those that fail on compiling, or of those that fail only when reached. */
export function callError({ uses }: Tree, isInBranch: boolean): TemplateError | undefined {
  for (const { node, ...use } of uses) {
    if (use.role !== 'filter' || use.isInBranch !== isInBranch || node.value === GENERATION) continue;
    const test = TEST.exec(node.value)?.[2];
    const error = unknownCall(test ? 'test' : 'filter', test ?? node.value);
    if (error) return { ...error, offset: node.offset };
  }
  return undefined;
}
