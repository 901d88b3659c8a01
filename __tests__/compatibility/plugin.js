// Written for release 18217e9, and never changed: it reports what each of the nine facts holds.
const docs = { summary: 'Describes a checkpoint.', why: 'To see what a plugin is given.' };

export default [
  {
    id: 'team/describe',
    severity: 'warning',
    needs: ['indexFile', 'index', 'configFiles', 'config', 'files', 'tensors'],
    docs,
    *check({ checkpoint, indexFile, index, configFiles, config, files, headers, tensors, base }) {
      const { path, folder, form, loader, require } = checkpoint;
      const [stack] = tensors.stacks;
      const parts = [
        [path, folder, form, loader, require],
        [indexFile.state, indexFile.json.text.length, index.shards.size, index.totalSize],
        [configFiles[0].name, config.value.model_type],
        files.shards.map(({ state, standIn, problem, damage, listed }) =>
          [state, standIn, problem, damage && 'damaged', listed.length].filter(Boolean).join('/'),
        ),
        [headers?.[0].header.layouts[0].dtype, tensors.byName.size, tensors.series.length],
        [stack.prefix, stack.blocks.length, base?.tensors.byName.size],
      ];
      yield {
        subject: 'facts',
        message: parts.map((part) => part.join(' ')).join('; '),
        help: 'nothing',
        at: { file: config.path, key: ['model_type'], on: 'value' },
      };
    },
  },
  {
    id: 'team/last-norm',
    severity: 'error',
    needs: ['headers', 'tensors'],
    docs,
    check: ({ tensors }) => [
      {
        message: `the norm is in ${tensors.byName.get('model.norm.weight').storedIn}`,
        help: 'nothing',
        tensors: ['model.norm.weight'],
      },
      { skipped: 'the other norms' },
    ],
  },
];
