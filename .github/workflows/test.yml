name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        pulumi: ["3.125.0", latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # With no command, the Action only installs the official CLI and its language hosts.
      - uses: pulumi/actions@v6
        with:
          pulumi-version: ${{ matrix.pulumi }}
      - run: npm ci
      - run: npm run lint
      - run: npm test && npm run test:integration && npm run test:stress
        if: runner.os != 'Windows'
      - run: npm test && npm run test:integration
        if: runner.os != 'Windows' && matrix.pulumi == 'latest'
        env:
          TEST_PACK: file
      # Windows hides the CLI's flags and has no process groups, which many engine tests are about.
      - run: npm run test:unit && npm run demo
        if: runner.os == 'Windows'

  newest-sdk:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      # The newest @pulumi/pulumi does not run on Node 20.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: pulumi/actions@v6
      - run: npm run test:newest-sdk
