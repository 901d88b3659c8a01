/** About the settings and not a checkpoint, so it has no `check`: `settings-file.ts` reports it. */
export const unusedIgnore = {
  id: 'unused-ignore',
  severity: 'warning',
  docs: {
    summary: 'An entry of `ignore` or `exclude` in the settings matches nothing.',
    why: 'A stale entry hides the next real fault of its kind.',
    allows: ['Any entry in a run that covers only some paths or only changed checkpoints, or that has `--exclude`.'],
  },
} as const;
