const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** A command for a person to paste into a POSIX shell. */
export const commandLine = (args: readonly string[]): string => ['shard-lint', ...args].map(quoted).join(' ');

export const gitCommandLine = (args: readonly string[]): string => ['git', ...args].map(quoted).join(' ');
