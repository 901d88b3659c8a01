// Rebuilds dist/: the parts named on the command line, or all of cli, action, lib and types.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { minifySync, transformSync } from '@swc/core';
import ncc from '@vercel/ncc';
import { rollup } from 'rollup';
import ts from 'typescript';
import { markEagerFunctions } from './eager.js';

const ENTRIES = { cli: 'cli/index.js', action: 'action/index.js', lib: 'index.js' };
const BUILD = '.build';

function compile() {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, '.');
  rmSync(BUILD, { recursive: true, force: true });
  ts.createProgram(fileNames, { ...options, outDir: BUILD, declaration: true, noCheck: true }).emit();
}

/** Makes each import() stay lazy, but inside one file. Only the command's start-up is worth separate chunks. */
function inlineImports() {
  for (const name of readdirSync(BUILD, { recursive: true }).filter((file) => file.endsWith('.js'))) {
    const text = readFileSync(`${BUILD}/${name}`, 'utf8');
    writeFileSync(`${BUILD}/${name}`, text.replaceAll("import('", "import(/* webpackMode: 'eager' */ '"));
  }
}

/** Joins the modules that are always loaded together. ncc would wrap each one that two chunks share. Returns the entry. */
async function joined(entry) {
  const build = await rollup({ input: entry, external: (id) => !/^[./]/.test(id) });
  const dir = resolve(BUILD, 'joined');
  await build.write({ dir, chunkFileNames: '[name].js', hoistTransitiveImports: false });
  return resolve(dir, 'index.js');
}

/** V8 skips an inner function until it is called, but parses an inner arrow function with each one around it. */
const withoutArrows = (code) =>
  transformSync(code, {
    isModule: false,
    swcrc: false,
    env: { targets: 'node 20', include: ['transform-arrow-functions'] },
  }).code;

// Escaping for an inline script would break a regular expression that holds `(?<!--`.
const minified = (code, module) => minifySync(code, { module, format: { asciiOnly: true, inlineScript: false } }).code;

async function bundle(name) {
  const isCommand = name === 'cli';
  // ncc takes the module format from here. Node starts CommonJS faster, which matters only for the command.
  const manifest = `${JSON.stringify({ type: isCommand ? 'commonjs' : 'module' })}\n`;
  writeFileSync(`${BUILD}/package.json`, isCommand ? '{}' : manifest);
  if (!isCommand) inlineImports();
  const options = { license: 'licenses.txt', cache: false, quiet: true, mainFields: ['module', 'main'] };
  const entry = resolve(BUILD, ENTRIES[name]);
  const { code, assets } = await ncc(isCommand ? await joined(entry) : entry, options);
  const write = (file, content, mode) => writeFileSync(`dist/${name}/${file}`, content, { mode });
  mkdirSync(`dist/${name}`, { recursive: true });
  const files = { ...assets, [isCommand ? 'main.js' : 'index.js']: { source: code } };
  for (const [file, { source }] of Object.entries(files)) {
    if (!file.endsWith('.js')) write(file, source);
    else write(file, minified(isCommand ? withoutArrows(String(source)) : String(source), !isCommand));
  }
  write('package.json', manifest);
  if (!isCommand) return;
  write('index.js', readFileSync(`${BUILD}/cli/launcher.cjs`), 0o755);
  markEagerFunctions('dist/cli');
}

/** Copies only the declarations that the public types reach. */
function copyTypes() {
  const reached = new Set(['index.d.ts']);
  for (const path of reached) {
    cpSync(`${BUILD}/${path}`, `dist/types/${path}`);
    for (const { fileName } of ts.preProcessFile(readFileSync(`${BUILD}/${path}`, 'utf8')).importedFiles) {
      if (!fileName.startsWith('.')) throw new Error(`${path} puts ${fileName} into the public types`);
      reached.add(posix.join(posix.dirname(path), fileName.replace(/\.js$/, '.d.ts')));
    }
  }
}

compile();
const named = process.argv.slice(2);
// The command goes first, while the imports are as they were written.
for (const name of [...Object.keys(ENTRIES), 'types'].filter((part) => !named.length || named.includes(part))) {
  rmSync(`dist/${name}`, { recursive: true, force: true });
  if (name === 'types') copyTypes();
  else await bundle(name);
}
