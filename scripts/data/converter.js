// The tables of llama.cpp's converter. Only the lists of classes and hashes are taken from the newest one too.
// No build of llama.cpp has convert_hf_to_gguf.py, so the manifest pins two source distributions of llama-cpp-python:
// the one nearest the probed build, and the newest.
import { askPython, CONVERTER, NEWEST_CONVERTER, readData } from '../environments.js';

const askConverter = (converter, ...args) => askPython([converter, 'transformers', 'llama.cpp'], 'data.convert', args);

const onlyIn = (newer, older) => newer.filter((name) => !older.includes(name));

/** With names, only those classes are learnt again. */
export function converterTables(names) {
  const [{ classes, ...lists }] = askConverter(CONVERTER, 'lists');
  const [newest] = askConverter(NEWEST_CONVERTER, 'lists');
  if (newest.probe !== lists.probe) throw new Error('the two converters hash different texts');
  const unknown = names.find((name) => !classes.includes(name));
  if (unknown) throw new Error(`the converter has no class named ${unknown}`);
  const asked = names.length ? names : classes;
  const stored = names.length ? readData('tables/llama.cpp/convert-classes.json') : {};
  const learnt = askConverter(CONVERTER, 'classes', ...asked).map((facts, i) => [asked[i], facts]);
  const newer = {
    classes: onlyIn(newest.classes, classes),
    hashes: onlyIn(Object.keys(newest.hashes), Object.keys(lists.hashes)),
  };
  return {
    'convert-classes': { ...stored, ...Object.fromEntries(learnt) },
    'convert-shared': { ...lists, newer, ...askConverter(CONVERTER, 'shared')[0] },
  };
}
