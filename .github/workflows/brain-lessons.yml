# Fails a pull request that holds an invalid lesson card, and names the line.
name: Brain, lessons

on:
  pull_request:
    paths: ["lessons/**", "records/**", "config.yaml", "data/**"]

permissions: {}

concurrency:
  group: brain-lessons-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        if: hashFiles('config.yaml', 'data/config.yaml') != ''
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install
        if: hashFiles('config.yaml', 'data/config.yaml') != ''
        run: if [ -f package-lock.json ]; then npm ci --no-audit --no-fund; else npm install --no-package-lock --no-audit --no-fund; fi
      - name: Check the cards
        if: hashFiles('config.yaml', 'data/config.yaml') != ''
        run: npm run pi-brain -- lessons check
