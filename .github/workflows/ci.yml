name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run

  # Without make, which Windows lacks. Tests that need POSIX skip themselves there.
  other-platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      OMP_NUM_THREADS: "1"
      UV_NO_SYNC: "1"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install --quiet 'uv>=0.13,<0.14'
      - run: uv sync --locked --all-extras --group test
      - name: Seed 7 has the committed bytes
        run: |
          for pair in default:seed-7 periods:seed-7-periods; do
            out="$RUNNER_TEMP/${pair#*:}"
            uv run reconbench generate --seed 7 --recipe "${pair%:*}" --out "$out"
            uv run reconbench verify "$out" --out "$out/verification.json"
            uv run reconbench contamination "$out" --out "$out/contamination.json"
            for file in manifest.json verification.json contamination.json; do
              diff "exports/${pair#*:}/$file" "$out/$file"
            done
          done
      - run: uv run python -m pytest --numprocesses auto --dist worksteal

  same-bytes:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        id: newest
        with:
          python-version: "3.x"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make same-bytes NEWEST_PYTHON="${{ steps.newest.outputs.python-path }}"
