// Rebuilds dist/: the parts named on the command line, or all of cli, action, lib and types.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, posix, resolve } from 'node:path';
import { minifySync } from '@swc/core';
import ncc from '@vercel/ncc';
import ts from 'typescript';

const ENTRIES = { cli: 'cli/index.js', action: 'action/index.js', lib: 'index.js' };
const BUILD = '.build';

function compile() {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, '.');
  rmSync(BUILD, { recursive: true, force: true });
  ts.createProgram(fileNames, { ...options, outDir: BUILD, declaration: true, noCheck: true }).emit(
    undefined,
    (path, text) => {
      mkdirSync(dirname(path), { recursive: true });
      // An import() then stays lazy, but inside the one file: separate chunks repeat shared code and load slower,
      // and ncc then lists the licences of only one of them.
      writeFileSync(path, text.replaceAll("import('", "import(/* webpackMode: 'eager' */ '"));
    },
  );
}

async function bundle(name) {
  // ncc takes the module format from here. Node starts CommonJS faster, which matters only for the command.
  const manifest = `${JSON.stringify({ type: name === 'cli' ? 'commonjs' : 'module' })}\n`;
  writeFileSync(`${BUILD}/package.json`, name === 'cli' ? '{}' : manifest);
  const options = { license: 'licenses.txt', cache: false, quiet: true, mainFields: ['module', 'main'] };
  const { code, assets } = await ncc(resolve(BUILD, ENTRIES[name]), options);
  const chunk = Object.keys(assets).find((file) => file.endsWith('.js'));
  if (chunk) throw new Error(`the ${name} bundle has a separate chunk, ${chunk}`);
  // Escaping for an inline script would break a regular expression that holds `(?<!--`.
  const small = minifySync(code, { module: name !== 'cli', format: { asciiOnly: true, inlineScript: false } }).code;
  const write = (file, content, mode) => writeFileSync(`dist/${name}/${file}`, content, { mode });
  mkdirSync(`dist/${name}`, { recursive: true });
  for (const [file, { source }] of Object.entries(assets)) write(file, source);
  write('package.json', manifest);
  if (name !== 'cli') return write('index.js', small);
  write('main.js', small);
  write('index.js', readFileSync(`${BUILD}/cli/launcher.cjs`), 0o755);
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
for (const name of named.length ? named : [...Object.keys(ENTRIES), 'types']) {
  rmSync(`dist/${name}`, { recursive: true, force: true });
  if (name === 'types') copyTypes();
  else await bundle(name);
}
