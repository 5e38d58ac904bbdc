# What is too slow to run on every change. Each target gets a machine of its own.
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        target: [e2e-long, platforms, chaos, simulate, certificates, gateway, race]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The chaos run draws other faults each night. To draw the same ones again, give make this SEED.
      - name: make ${{ matrix.target }} SEED=${{ github.run_number }}
        run: sudo env "PATH=$PATH" "GOMODCACHE=$(go env GOMODCACHE)" make ${{ matrix.target }} SEED=${{ github.run_number }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs-${{ matrix.target }}
          path: dist/logs
          if-no-files-found: ignore

  # The emulated machine boots Debian's kernel, and runs the host's own programs.
  cgroup2:
    name: make cgroup2
    runs-on: ubuntu-24.04
    container: golang:bookworm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make cgroup2
