import { REPOSITORY } from '../../util/project.js';

export const WORKFLOWS = '.github/workflows';

export const WORKFLOW = `name: shard-lint
on:
  pull_request:
  merge_group:
  push:
    branches: [main, master]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: shard-lint-\${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: ${REPOSITORY}@v1
`;

/** A fork counts too. */
export const usesAction = (workflow: string): boolean =>
  /^[^#\n]*\buses["']?: *["']?[\w.-]+\/shard-lint@/m.test(workflow);
