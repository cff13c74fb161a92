name: Set up Deno
description: Installs the version of Deno that ork is built with.

runs:
  using: composite
  steps:
    - uses: denoland/setup-deno@v2
      with:
        deno-version: 2.9.6
