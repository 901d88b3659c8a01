import { type Node, parseTree } from 'jsonc-parser';
import { containerText, type Style, stringText, styleOf } from '../../../formats/json/style.js';
import { unique } from '../../../util/collections.js';
import type { Rebuild } from './plan.js';

/** Each key, with its value as JSON text. */
type Members = Map<string, string>;

function objectText(members: Members, style: Style, depth: number): string {
  const lines = [...members].map(([key, value]) => stringText(key, style) + style.colon + value);
  return containerText('{}', lines, style, style.indent?.repeat(depth) ?? '');
}

/** Python's bare literals as numbers of the same length, so that offsets stay true. */
const withoutLiterals = (text: string): string =>
  text.replace(/"(?:[^"\\\n]|\\.)*"|Infinity|NaN/g, (token) => (token[0] === '"' ? token : '1'.repeat(token.length)));

const propertiesOf = (node?: Node): Map<string, Node> =>
  new Map(
    (node?.type === 'object' ? (node.children ?? []) : []).flatMap(({ children: [key, value] = [] }) =>
      key && value ? [[key.value, value]] : [],
    ),
  );

function isWhole(written: string): boolean {
  try {
    JSON.parse(withoutLiterals(written));
    return true;
  } catch {
    return false;
  }
}

/** The old order, with new names sorted in if that was sorted, and otherwise appended. */
function orderedNames(old: readonly string[], { weightMap }: Rebuild): string[] {
  const kept = old.filter((name) => weightMap.has(name));
  const isSorted = kept.every((name, i) => i === 0 || (kept[i - 1] ?? '') < name);
  const names = [...weightMap.keys()].sort();
  return isSorted ? names : unique([...kept, ...names]);
}

/** The new index, in the old one's indentation and line ends, and with all its other fields. */
export function indexText(plan: Rebuild, written: string, wasFlat: boolean): string {
  const old = /^\s*"/.test(written) ? `{${written}` : written;
  const { weightMap, totalSize } = plan;
  const style = styleOf(written);

  /** Values stay as written, so that long numbers survive. A misplaced brace can put the map's entries anywhere. */
  function otherFields(node: Node | undefined, depth: number): Members {
    const members: Members = new Map();
    for (const [key, value] of propertiesOf(node)) {
      const valueText = old.slice(value.offset, value.offset + value.length);
      const isEntry = weightMap.has(key) && ((wasFlat && !depth) || /\.(safetensors|bin)"$/.test(valueText));
      if (isEntry || (key === 'weight_map' && depth > 0 && !top.has(key))) continue;
      if (key === 'weight_map' && !depth) members.set(key, '');
      else if (isWhole(valueText)) members.set(key, valueText);
      else if (value.type === 'object') members.set(key, objectText(otherFields(value, depth + 1), style, depth + 1));
    }
    return members;
  }

  const root = parseTree(withoutLiterals(old));
  const top = propertiesOf(root);
  const names = orderedNames([...propertiesOf(wasFlat ? root : top.get('weight_map')).keys()], plan);
  const map = new Map(names.map((name) => [name, stringText(weightMap.get(name) ?? '', style)]));
  const end = old.trimEnd().endsWith('}') ? old.slice(old.trimEnd().length).replace(/ +$/, '') : style.eol;
  if (wasFlat && totalSize === undefined) return objectText(map, style, 0) + end;
  let fields = otherFields(root, 0).set('weight_map', objectText(map, style, 1));
  if (totalSize !== undefined) {
    const metadata = otherFields(top.get('metadata'), 1).set('total_size', String(totalSize));
    // A new metadata object goes first, where every writer puts it.
    if (!fields.has('metadata')) fields = new Map([['metadata', ''], ...fields]);
    fields.set('metadata', objectText(metadata, style, 1));
  }
  return objectText(fields, style, 0) + end;
}
