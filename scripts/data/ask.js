import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { askPython, CACHE, hashOf, manifest, pinsOf, ROOT } from '../environments.js';

const TIMEOUT_MS = 30 * 60_000;
const ANSWERS = join(CACHE, 'answers');

const hashOfSources = (sources) =>
  hashOf(
    sources.map((file) => join(ROOT, 'scripts', file)).map((path) => existsSync(path) && readFileSync(path, 'utf8')),
  );

/** The answer of probes/<probe>.py in a release, or several. It is kept until a pin, the input or a file that it imported changes. */
export function ask(release, probe, input = null) {
  const releases = [release].flat();
  const pins = releases.flatMap(pinsOf);
  const file = join(ANSWERS, `${probe}-${hashOf([manifest.programs, manifest.base, pins, input])}.json`);
  const kept = existsSync(file) && JSON.parse(readFileSync(file, 'utf8'));
  if (kept && kept.hash === hashOfSources(kept.sources)) return kept.answer;
  console.error(`Running probes/${probe}.py in ${release}`);
  const options = { input: JSON.stringify(input), timeout: TIMEOUT_MS };
  const [{ answer, sources }] = askPython(releases, 'data.probes', [probe], options);
  mkdirSync(ANSWERS, { recursive: true });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify({ answer, sources, hash: hashOfSources(sources) }));
  renameSync(`${file}.${process.pid}`, file);
  return answer;
}
