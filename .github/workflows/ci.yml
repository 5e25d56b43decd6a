name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # Debian, because Ubuntu has its browsers only as snaps.
    container:
      image: rust:1.95-bookworm
      # The tests confine applications in namespaces, and leave orphans for an init to reap.
      options: --init --privileged --shm-size 2g
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, cargo xtask wine]
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - run: ${{ matrix.command }}

  native:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy
      - run: cargo +1.95 clippy --locked --package deskhand -- --deny warnings
      - run: cargo +1.95 test --locked --lib --package deskhand-core --package deskhand-protocol
      - run: cargo +1.95 test --locked --package deskhand-keys --package deskhand-picture
      - name: Try the real screen
        if: runner.os == 'Windows'
        run: cargo +1.95 run --locked --package deskhand -- doctor --backend host
      # Nobody can grant a hosted runner its permissions, so a refusal that names them passes too.
      - name: Try the real screen, or be refused clearly
        if: runner.os == 'macOS'
        run: |
          cargo +1.95 run --locked --package deskhand -- doctor --backend host > report || true
          cat report
          grep -E 'host: ready|macOS has not allowed' report
