name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Test on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare-linux
      - run: bash .ci/run
      - uses: actions/upload-artifact@v5
        if: failure()
        with:
          name: test-results
          path: test-results
          if-no-files-found: ignore

  # The scenarios and specs need bubblewrap, Xvfb and D-Bus. These two run the unit tests, and then the demo: the
  # canary and a whole campaign, with the real agent in the platform's own sandbox.
  others:
    name: Test on ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: macOS, os: macos-15 }
          - { name: Windows, os: windows-2025 }
    steps:
      - name: Keep line endings as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - id: build
        run: npm run build
      - run: npm run test:unit
      - name: Set up the sandbox, and run the demo to a merge
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: |
          git config --global user.name CI
          git config --global user.email ci@example.com
          git init --quiet ~/sample
          git -C ~/sample commit --quiet --allow-empty --message Start
          node out/main/cli.js setup --repo ~/sample
          node out/main/cli.js demo
          node out/main/cli.js merge settle-up

  package:
    name: Package on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    steps:
      - name: Keep line endings as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npm run package -- --publish never
        env:
          # There is no signing certificate.
          CSC_IDENTITY_AUTO_DISCOVERY: 'false'
      - uses: actions/upload-artifact@v5
        with:
          name: belay-${{ matrix.os }}
          path: |
            release/*.AppImage
            release/*.deb
            release/*.dmg
            release/*.zip
            release/*.exe
          if-no-files-found: error
          retention-days: 7
