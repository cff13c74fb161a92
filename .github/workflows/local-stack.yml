name: Local stack

on:
  push:
    branches: [main]
  pull_request:
    paths:
      - compose/**
      - commands/local/**
      - lib/local/**
      - .github/workflows/local-stack.yml
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  boot:
    strategy:
      fail-fast: false
      matrix:
        gateway: [false, true]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    env:
      GATEWAY: ${{ matrix.gateway }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/deno
      - name: Compile ork
        run: |
          deno task compile --output "$RUNNER_TEMP/bin/ork"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - name: Start the stack
        run: |
          ork local start --with-gateway="$GATEWAY"
          test "$(ork local status --query running)" = true
      - name: Create an environment and a file
        run: |
          environment=$(ork agent environments create --name smoke -o id)
          file=$(ork agent files create --file deno.json -o id)
          printf '%s\n' "ENVIRONMENT_ID=$environment" "FILE_ID=$file" >> "$GITHUB_ENV"
      - name: Stop, and start again
        run: |
          ork local stop
          test "$(ork local status --query 'length(services)')" = 0
          ork local start --with-gateway="$GATEWAY"
      - name: List and delete them
        run: |
          test "$(ork agent environments list -o id)" = "$ENVIRONMENT_ID"
          test "$(ork agent files list -o id)" = "$FILE_ID"
          ork agent environments delete "$ENVIRONMENT_ID"
          ork agent files delete "$FILE_ID"
          test "$(ork agent environments list --query 'length(data)')" = 0
          test "$(ork agent files list --query 'length(data)')" = 0
      - name: Reset
        run: |
          ork local reset --yes
          volumes=$(docker volume ls --quiet --filter name=ork-local-)
          test -z "$volumes"
      - name: Show the logs
        if: failure()
        run: |
          ork local status -o table
          ork local logs
