name: Nightly

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  all:
    name: Every test, on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare-linux
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get install --yes --no-install-recommends slurmctld slurmd slurm-client munge
      - run: npm run test:all
      - uses: actions/upload-artifact@v5
        if: failure()
        with:
          name: test-results
          path: test-results
          if-no-files-found: ignore
