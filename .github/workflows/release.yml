name: Release

on:
  release:
    types: [released]

permissions:
  contents: read

concurrency: release

jobs:
  check:
    if: startsWith(github.event.release.tag_name, 'v1.')
    uses: ./.github/workflows/ci.yml

  move-v1:
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
    env:
      TAG: ${{ github.event.release.tag_name }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Check that the tag is the package's version
        run: test "$TAG" = "v$(jq --raw-output .version package.json)"
      - name: Move v1, unless a later release has it
        run: |
          newest=$(git tag --list --sort=version:refname | grep -E '^v1\.[0-9]+\.[0-9]+$' | tail -n 1)
          if [ "$TAG" = "$newest" ]; then
            git push --force origin HEAD:refs/tags/v1
          else
            echo "v1 was not moved: the newest version is $newest."
          fi

  attach-wheel:
    needs: move-v1
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: python3 -m pip wheel --no-deps .
      - run: gh release upload "$TAG" ./*.whl --clobber
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
