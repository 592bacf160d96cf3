name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  pocl:
    name: Lint and test on PoCL
    runs-on: ubuntu-latest
    # The format and the linters' findings depend on their version, which the image fixes.
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
