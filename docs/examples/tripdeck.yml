# Holds each pull request against the plugins and rules of its base branch.
#
# Copy this file to .github/workflows/, and set two repository variables:
#   TRIPDECK_GIT  the git address of Tripdeck
#   TRIPDECK_REV  the full id of the commit to build
name: Tripdeck

on:
  pull_request:

permissions:
  contents: read
  # Only for the last step, which needs code scanning.
  security-events: write
  actions: read

jobs:
  rules:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/tripdeck
          key: tripdeck-${{ runner.os }}-${{ runner.arch }}-${{ vars.TRIPDECK_REV }}
      # Before the checkout, so that no file of the branch has a say in the build.
      - name: Install Tripdeck
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          TRIPDECK_GIT: ${{ vars.TRIPDECK_GIT }}
          TRIPDECK_REV: ${{ vars.TRIPDECK_REV }}
        run: |
          rustup toolchain install 1.95 --profile minimal --target wasm32-unknown-unknown
          cargo +1.95 install --locked --git "${TRIPDECK_GIT:?}" --rev "${TRIPDECK_REV:?}" tripdeck
      # At once, so that it is kept even if the check fails.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cargo/bin/tripdeck
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/checkout@v4
        with:
          # The branch itself, so that findings are on the lines that its author sees.
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - name: Install the base's plugins
        run: tripdeck plugin sync --base "$BASE" --yes
      # Add --evidence to run the checks too. The plugin `coverage` needs that.
      - name: Check the branch
        run: tripdeck check --base "$BASE" --annotations --sarif "$RUNNER_TEMP/tripdeck.sarif"
      - name: Send the findings to code scanning
        if: ${{ !cancelled() && vars.TRIPDECK_CODE_SCANNING == 'true' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/tripdeck.sarif
          category: tripdeck
