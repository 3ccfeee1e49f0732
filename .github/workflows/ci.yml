name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # .ci/run fails without the public test data. The variable TEST_DATA_REPOSITORY
  # names a repository that has it in data/; see docs/development.md.
  linux:
    runs-on: ubuntu-latest
    container: golang:1.26-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          path: itemreg
          fetch-depth: 0 # tests build the first release
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.TEST_DATA_REPOSITORY }}
          path: shared
      - run: bash itemreg/.ci/run
