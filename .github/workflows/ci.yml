name: CI

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Allow the network namespace that the end-to-end tests run in
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  smoke:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
      - run: node scripts/smoke.js
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install .
      - run: shard-lint examples/broken --fail-on never
      - run: python -m unittest python.tests.test_check

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Write a sound checkpoint and a broken one
        run: |
          node --input-type=module --eval "
            import { llama, writeCheckpoint } from './scripts/checkpoints.js';
            for (const name of ['sound', 'broken']) writeCheckpoint('trial/' + name, llama());
          "
          rm trial/broken/model-00002-of-00003.safetensors
      - uses: ./
        id: sound
        with:
          paths: trial/sound
          comment: false
      - uses: ./
        id: broken
        continue-on-error: true
        with:
          paths: trial/broken
          comment: false
      - name: Check both verdicts
        env:
          SOUND: ${{ steps.sound.outputs.result }} ${{ steps.sound.outputs.checkpoints }}
          BROKEN: ${{ steps.broken.outcome }} ${{ steps.broken.outputs.errors }}
        run: test "$SOUND, $BROKEN" = "passed 1, failure 1"
