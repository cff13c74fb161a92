name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions: {}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/deno
      - run: deno task test
      - run: deno task check

  system:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/deno
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the namespace in which a test runs ork as PID 1
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the system tests
        shell: bash
        run: |
          source .ci/install
          deno task test:system
