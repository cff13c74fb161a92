name: Plan the release
description: >
  Decides what to publish for the tag that the workflow runs on, and fails if that tag is published
  already. Each job that publishes asks again, because it may be re-run after a later release.

outputs:
  version:
    description: The tag without its "v".
    value: ${{ steps.plan.outputs.version }}
  prerelease:
    description: '"true" or "false".'
    value: ${{ steps.plan.outputs.prerelease }}
  latest:
    description: '"true" for the highest stable version.'
    value: ${{ steps.plan.outputs.latest }}
  image:
    description: The image's name.
    value: ${{ steps.plan.outputs.image }}
  imageTags:
    description: The image's tags, separated by spaces.
    value: ${{ steps.plan.outputs.imageTags }}

runs:
  using: composite
  steps:
    - uses: ./.github/actions/deno
    - id: plan
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
      run: |
        published=$(gh api --paginate "repos/$GITHUB_REPOSITORY/releases" \
          --jq '.[] | select(.draft | not) | .tag_name')
        deno run --quiet --allow-all scripts/release/plan.ts \
          "$GITHUB_REF" "$GITHUB_REPOSITORY" "$GITHUB_SHA" <<< "$published" >> "$GITHUB_OUTPUT"
