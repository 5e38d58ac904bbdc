name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Lint, test and run the scenarios
        run: sudo env "PATH=$PATH" "GOMODCACHE=$(go env GOMODCACHE)" bash .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs
          path: dist/logs
          if-no-files-found: ignore
