// V8 parses a function twice: once to skip it, and again when it is first called. One in parentheses is compiled with
// its file instead. This puts them around the functions that every run calls, which saves an eighth of a small run.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { llama, writeCheckpoint, writeFiles } from './checkpoints.js';
import { inScratch } from './docs/run.js';
import { chatFiles } from './tokenizers.js';

const CARD = '---\nlicense: mit\ntags:\n- chat\nbase_model: owner/name\n---\n';

/** V8's coverage of linting a sound chat model. It must be the same on every machine, since the result is committed. */
const coverageOf = (command) =>
  inScratch((folder) => {
    const [model, coverage] = [join(folder, 'model'), join(folder, 'coverage')];
    writeCheckpoint(model, llama());
    writeFiles(model, { ...chatFiles(), 'README.md': CARD });
    // No repository around the folder has a say.
    mkdirSync(join(folder, '.git'));
    execFileSync(process.execPath, [command, 'model'], { cwd: folder, env: { NODE_V8_COVERAGE: coverage } });
    return JSON.parse(readFileSync(join(coverage, readdirSync(coverage)[0]), 'utf8')).result;
  });

const isDirective = (node) => ts.isExpressionStatement(node) && ts.isStringLiteral(node.expression);

/** `ends` has the offsets at which the functions end. */
function withParentheses(code, ends) {
  function print(node) {
    let [text, at, top] = ['', node.getStart(), undefined];
    const hoisted = [];
    ts.forEachChild(node, (child) => {
      text += code.slice(at, child.getStart());
      at = child.end;
      if (!isDirective(child)) top ??= text.length;
      const printed = print(child);
      // Only an expression can stand in parentheses, so a declaration becomes a variable at the top of its function.
      if (ts.isFunctionDeclaration(child) && ts.isFunctionLike(node.parent) && ends.has(child.end)) {
        const start = code.slice(child.getStart(), child.name.getStart());
        hoisted.push(`var ${child.name.text}=(${start}${printed.slice(child.name.end - child.getStart())});`);
        text += ';';
      } else text += ts.isFunctionExpression(child) && ends.has(child.end) ? `(${printed})` : printed;
    });
    text += code.slice(at, node.end);
    return hoisted.length ? text.slice(0, top) + hoisted.join('') + text.slice(top) : text;
  }
  return print(ts.createSourceFile('chunk.js', code, ts.ScriptTarget.Latest, true));
}

export function markEagerFunctions(folder) {
  const command = resolve(folder, 'index.js');
  for (const { url, functions } of coverageOf(command)) {
    const path = url.startsWith('file:') && fileURLToPath(url);
    if (!path || path === command) continue;
    const called = functions.map(({ ranges }) => ranges[0]).filter(({ count }) => count);
    writeFileSync(path, withParentheses(readFileSync(path, 'utf8'), new Set(called.map(({ endOffset }) => endOffset))));
  }
}
