# Save this as .github/workflows/proviso.yml, and replace OWNER/proviso with the repository that holds Proviso.
name: Proviso

on:
  pull_request:
  # A check of all the code, which also fills the cache that pull requests read.
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  proviso:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6

      # Set up your language here, as for your own tests.

      - uses: OWNER/proviso@main
        with:
          docs: docs/prd
          knowledge: knowledge.json
          # Both may stay unset.
          project: ${{ vars.PROVISO_PROJECT }}
          token: ${{ secrets.PROVISO_TOKEN }}

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: proviso
          path: _proviso
