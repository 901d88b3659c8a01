// Tables from the doc comments of the source.
import { readdirSync, readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import ts from 'typescript';
import { code, codes, table } from './markdown.js';

const read = (file) => readFileSync(`src/${file}`, 'utf8');
const statementsOf = (file) => ts.createSourceFile(file, read(file), ts.ScriptTarget.Latest, true).statements;
const docOf = (node) => ts.getTextOfJSDocComment(node.jsDoc?.at(-1).comment) ?? '';
const declarationOf = (statement) => statement.declarationList?.declarations[0] ?? statement;

function declared(file, name) {
  const found = statementsOf(file)
    .map(declarationOf)
    .find((node) => node.name?.text === name);
  if (!found) throw new Error(`src/${file} does not declare ${name}`);
  return found;
}

function typeText(type) {
  const alias = type.getSourceFile().statements.find(({ name }) => name?.text === type.getText())?.type;
  if (alias?.types?.every(ts.isLiteralTypeNode)) return typeText(alias);
  if (ts.isUnionTypeNode(type)) return type.types.map(typeText).join(', ');
  if (ts.isFunctionTypeNode(type)) return 'function';
  const text = type.getText().replace(/readonly |Readonly<(.*)>/g, '$1');
  // A type that is worked out from others would tell a reader nothing, so its comment gives the values.
  return /typeof|\['|Pick</.test(text) ? '' : code(text);
}

function fieldRows(members, prefix = '') {
  return members.flatMap((member) => {
    const name = prefix + member.name.text;
    const inner = member.type?.members?.some(docOf) ? fieldRows(member.type.members, `${name}.`) : undefined;
    const type = inner ? 'object' : ts.isMethodSignature(member) ? 'function' : typeText(member.type);
    return [[code(member.questionToken ? `${name}?` : name), type, docOf(member)], ...(inner ?? [])];
  });
}

/** A table for each of some interfaces, given as `{ file: names }`. */
export const typeTables = (names) =>
  Object.entries(names)
    .flatMap(([file, some]) => some.map((name) => declared(file, name)))
    .map((node) => {
      const parents = node.heritageClauses?.[0].types.map(({ expression }) => expression.getText());
      const lead = [
        `**${code(node.name.text)}**.`,
        docOf(node),
        parents && `Also has the fields of ${codes(parents)}.`,
      ];
      return `${lead.filter(Boolean).join(' ')}\n\n${table(['Field', 'Type', 'Meaning'], fieldRows(node.members))}`;
    })
    .join('\n\n');

/** The members of `const name = { … } as const`, or `satisfies`. Each must have a comment. */
export const membersOf = (file, name) =>
  declared(file, name).initializer.expression.properties.map((member) => {
    if (!docOf(member)) throw new Error(`${name}.${member.name.text} in src/${file} needs a doc comment`);
    return { name: member.name.text, doc: docOf(member) };
  });

/** Each constant whose comment has the tag `@limit`, which says what it counts. */
export const taggedLimits = () =>
  readdirSync('src', { recursive: true })
    .filter((file) => file.endsWith('.ts') && read(file).includes('@limit'))
    .sort()
    .flatMap((file) => [...statementsOf(file)])
    .flatMap((statement) =>
      ts
        .getJSDocTags(statement)
        .filter(({ tagName }) => tagName.text === 'limit')
        .map(({ comment }) => ({
          doc: comment,
          value: runInNewContext(declarationOf(statement).initializer.getText()),
        })),
    );
