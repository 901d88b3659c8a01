name: Data

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency: data

jobs:
  # Runs releases that nobody here has reviewed, so it cannot write to the repository.
  regenerate:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    outputs:
      releases: ${{ steps.pins.outputs.releases }}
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
      - name: Pin the newest releases
        id: pins
        run: |
          releases=$(node scripts/data/pin.js)
          echo "releases=$releases" >> "$GITHUB_OUTPUT"
      - name: Make room for vLLM
        if: steps.pins.outputs.releases
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup
      - name: Regenerate, and try the result against the loader
        if: steps.pins.outputs.releases
        env:
          # One release of vLLM is on the disk at a time.
          SHARD_LINT_SMALL_DISK: "1"
          UV_NO_CACHE: "1"
        run: |
          npm ci --include=dev
          mkdir "$RUNNER_TEMP/proposal"
          npm run --silent data > "$RUNNER_TEMP/changes.txt"
          npm run bundle
          git add --all
          git diff --cached --binary > "$RUNNER_TEMP/proposal/change.patch"
          # A missed target is for the reviewer to weigh, so it does not stop the proposal.
          npm run --silent accuracy -- architectures --models 1000 > "$RUNNER_TEMP/accuracy.txt" || test $? = 1
          sed -n '/^Seed /,$p' "$RUNNER_TEMP/accuracy.txt" > "$RUNNER_TEMP/proposal/figures.md"
          cat "$RUNNER_TEMP/accuracy.txt"
          test -s "$RUNNER_TEMP/proposal/figures.md"
          # The text of a pull request holds 65,536 characters.
          cat "$RUNNER_TEMP/changes.txt"
          printf '\n~~~text\n%s\n~~~\n' "$(head -c 50000 "$RUNNER_TEMP/changes.txt")" >> "$RUNNER_TEMP/proposal/figures.md"
      - uses: actions/upload-artifact@v4
        if: steps.pins.outputs.releases
        with:
          name: proposal
          path: ${{ runner.temp }}/proposal

  propose:
    needs: regenerate
    if: needs.regenerate.outputs.releases
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      actions: write
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v4
        with:
          name: proposal
          path: ${{ runner.temp }}/proposal
      - name: Open or update the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          TITLE: Regenerate the data for ${{ needs.regenerate.outputs.releases }}
          BRANCH: data-update
        run: |
          git switch --create "$BRANCH"
          git apply --index "$RUNNER_TEMP/proposal/change.patch"
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "$TITLE"
          git push --force origin "$BRANCH"
          open=$(gh pr list --head "$BRANCH" --json number --jq '.[0].number // empty')
          text=(--title "$TITLE" --body-file "$RUNNER_TEMP/proposal/figures.md")
          if [[ -n $open ]]; then gh pr edit "$open" "${text[@]}"; else gh pr create --head "$BRANCH" "${text[@]}"; fi
          # A push with this token starts no workflow.
          gh workflow run ci.yml --ref "$BRANCH"
