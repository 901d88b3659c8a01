// Finds the links of the docs that lead to no file or heading, and the mentions in the code of a page that is gone.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';

const blocksOf = (file) => new MarkdownIt({ html: true }).parse(readFileSync(file, 'utf8'), {});

const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

/** As GitHub makes them. */
const anchorsOf = (file) =>
  blocksOf(file)
    .filter((_, i, blocks) => blocks[i - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\d_ -]/gu, '')
        .replaceAll(' ', '-'),
    );

const linksOf = (file) =>
  blocksOf(file)
    .flatMap(({ children }) => children ?? [])
    .filter(({ type }) => type === 'link_open')
    .map((link) => link.attrGet('href'))
    .filter((href) => !URL.canParse(href));

function isDead(file, href) {
  const [path, anchor] = href.split('#');
  const target = path ? join(dirname(file), path) : file;
  return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

const mentionsOf = (file) => readFileSync(file, 'utf8').match(/\bdocs\/[\w/-]+\.md/g) ?? [];

/** Each as `file: link`. */
export function deadLinks() {
  const pages = ['README.md', 'CHANGELOG.md', ...filesIn('docs', /\.md$/)];
  const sources = ['src', 'scripts', 'python', 'schemas'].flatMap((folder) => filesIn(folder, /\.(ts|js|py|json)$/));
  return [
    ...pages.flatMap((file) => linksOf(file).flatMap((href) => (isDead(file, href) ? `${file}: ${href}` : []))),
    ...[...sources, 'action.yml', 'pyproject.toml'].flatMap((file) =>
      mentionsOf(file).flatMap((page) => (existsSync(page) ? [] : `${file}: ${page}`)),
    ),
  ];
}
