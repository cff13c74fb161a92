name: Release Please

on:
  push:
    branches: [main]

permissions: {}

concurrency: release-please

jobs:
  propose:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      issues: write # for the labels of the release pull request
      pull-requests: write
    outputs:
      tag: ${{ steps.please.outputs.tag_name }}
    steps:
      - id: please
        uses: googleapis/release-please-action@v4

  # A tag made with the workflow's own token starts no workflow, but a dispatch does.
  dispatch:
    needs: propose
    if: needs.propose.outputs.tag != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      actions: write
    steps:
      - run: gh workflow run release.yml --repo "$GITHUB_REPOSITORY" --ref "refs/tags/$TAG"
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ needs.propose.outputs.tag }}
