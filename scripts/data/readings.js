// Asks every release of transformers how it reads configs, and the tensor names that the newest writes.
// Models are built at the two ends of each major, and between them only where the ends disagree.
import { isDeepStrictEqual } from 'node:util';
import { releasesOf } from '../environments.js';
import { ask } from './ask.js';
import { bisect } from './bisect.js';

const typesOf = (version) => ask(`transformers@${version}`, 'transformers').type;

/** The wording of an error changes more often than its cause. */
const outcome = (read) => (read?.error ? 'error' : read);
const isSame = (a, b) => isDeepStrictEqual(outcome(a), outcome(b));

/** A name marks nothing if the default layout has it too, and lacks none of the missing parameters. */
function withSureMarks(read, [usual]) {
  if (!read.foreign) return read;
  const names = usual.map((name) => `.${name.replace(/(?<![^.])\d+(?![^.])/g, '*')}`);
  const has = (name) => names.some((each) => each === `.${name}` || each === `.${read.prefix}.${name}`);
  const foreign = read.missing.every(has) ? read.foreign.filter((name) => !has(name)) : read.foreign;
  return foreign.length ? { ...read, foreign } : {};
}

/** Early releases cannot build some types on the meta device. They have the names of the first release that can. */
function sureReadings(found, layoutsOf) {
  const builtFrom = (i, type) =>
    found.slice(i).find(([, samples]) => !/meta tensor/.test(samples[type]?.error))?.[1][type] ?? {};
  return found.map(([version, samples], i) => [
    version,
    Object.fromEntries(Object.keys(samples).map((type) => [type, withSureMarks(builtFrom(i, type), layoutsOf(type))])),
  ]);
}

/**
 * A list of [version, answer] for the releases of one major. Building a model is slow, so all are built only at the ends of
 * the major, and between them where the ends disagree.
 */
export function readingsOf(major) {
  const all = releasesOf('transformers');
  const newest = all.at(-1);
  const older = new Set(all.slice(0, -1).flatMap(typesOf));
  const shared = typesOf(newest).filter((type) => older.has(type));
  const written = ask('transformers', 'transformers_samples', shared.sort());
  const types = shared.filter((type) => written[type].sample);
  const answers = new Map();
  const read = (version, wanted) => {
    const samples = Object.fromEntries(wanted.map((type) => [type, written[type].sample]));
    answers.set(version, ask(`transformers@${version}`, 'transformers_differences', samples));
    return answers.get(version).samples;
  };
  const readAll = (version) =>
    version === newest
      ? { ...read(version, []), ...Object.fromEntries(types.map((type) => [type, {}])) }
      : read(version, types);
  const versions = all.filter((version) => version.startsWith(`${major}.`));
  const found = bisect(versions, readAll(versions[0]), readAll(versions.at(-1)), read, isSame);
  return sureReadings(found, (type) => written[type].sample.layouts).map(([version, samples]) => [
    version,
    { ...answers.get(version), samples },
  ]);
}
