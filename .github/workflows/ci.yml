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
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages, and Ubuntu has Chromium only as a snap.
    container: rust:1.95-trixie
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      # .ci/manual clones the checkout, which belongs to another user than the container's.
      - run: git config --global --add safe.directory '*'
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
