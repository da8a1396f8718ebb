name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      # The tests' own shell commands are written for GNU tools.
      - if: runner.os == 'macOS'
        run: |
          brew install bash coreutils findutils gnu-sed
          for tool in coreutils findutils gnu-sed; do echo "$(brew --prefix "$tool")/libexec/gnubin"; done >> "$GITHUB_PATH"
      - run: cargo xtask test
