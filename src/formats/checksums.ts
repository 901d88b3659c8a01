export const CHECKSUMS_NAME = 'SHA256SUMS';

/** A line of a SHA256SUMS file. */
interface Checksum {
  /** With forward slashes, and no leading "./". */
  readonly name: string;
  readonly sha256: string;
  /** Of the hash in the text. */
  readonly offset: number;
}

/** As sha256sum and shasum write them; and as they do with --tag, and as OpenSSL does. */
const FORMS = [
  /^(?<escape>\\?)(?<hash>[0-9a-f]{64})[ \t][ *]?(?<name>.+)$/i,
  /^(?<escape>\\?)SHA(?:2-)?256 ?\((?<name>.+)\) ?= (?<hash>[0-9a-f]{64})$/i,
];
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r' };

/** The checksums, and the offsets of the lines that are neither one of them, nor empty, nor a comment. */
export function readChecksums(text: string): { checksums: Checksum[]; unreadLines: number[] } {
  const checksums: Checksum[] = [];
  const unreadLines: number[] = [];
  for (const { 0: whole, index } of text.matchAll(/[^\r\n]+/g)) {
    const line = whole.trim();
    if (!line || line.startsWith('#')) continue;
    const { escape: isEscaped, hash, name } = FORMS.map((form) => form.exec(line)).find(Boolean)?.groups ?? {};
    if (!hash || !name) {
      unreadLines.push(index);
      continue;
    }
    // In a line that is not escaped, a backslash is Windows' separator.
    const path = isEscaped ? name.replace(/\\(.)/g, (_, sign) => ESCAPES[sign] ?? sign) : name.replaceAll('\\', '/');
    checksums.push({
      name: path.replace(/^(\.\/)+/, ''),
      sha256: hash.toLowerCase(),
      offset: index + whole.indexOf(hash),
    });
  }
  return { checksums, unreadLines };
}
