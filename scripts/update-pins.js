// Moves the catalogue's environment to the newest releases that conda-forge can install together.
import { readFileSync, writeFileSync } from 'node:fs';
import { micromamba, PINS_FILE } from './environments.js';

const LIBRARIES = ['transformers', 'diffusers'];

const environments = JSON.parse(readFileSync(PINS_FILE, 'utf8'));
const pins = Object.entries(environments.transformers5).map(([name, pin]) => [name, ...pin.split('=')]);
const specs = pins.map(([name, version, build]) => {
  if (name === 'python') return `python=${version}`;
  return build ? `${name}[version=">=${version}",build="${build}"]` : `${name}>=${version}`;
});
const { actions } = JSON.parse(micromamba('create', ['--dry-run', '--json', '--name', 'newest', ...specs]));
const newest = Object.fromEntries(actions.LINK.map(({ name, version }) => [name, version]));

// A newer linter or torch alone changes no fact, and is not worth a pull request.
const moved = LIBRARIES.filter((name) => newest[name] !== environments.transformers5[name]);
if (moved.length) {
  for (const [name, , build] of pins.filter(([name]) => name !== 'python')) {
    environments.transformers5[name] = build ? `${newest[name]}=${build}` : newest[name];
  }
  writeFileSync(PINS_FILE, `${JSON.stringify(environments, null, 2)}\n`);
  console.log(moved.map((name) => `${name} ${newest[name]}`).join(' and '));
}
