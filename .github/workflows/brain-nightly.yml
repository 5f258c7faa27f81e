# Works through the analysis queue, writes the failure report, and keeps the pull request of lessons up to date.
name: Brain, nightly

on:
  schedule:
    # In UTC, and off the hour, when runs are most often late or dropped.
    - cron: "37 3 * * *"
  workflow_dispatch:

permissions: {}

# One writer at a time. A newer run takes the place of one that waits, so each does all outstanding work.
concurrency:
  group: brain

jobs:
  nightly:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write
      pages: read
      pull-requests: write
    outputs:
      deploy: ${{ steps.brain.outputs.deploy }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        if: hashFiles('config.yaml', 'data/config.yaml') != ''
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install
        if: hashFiles('config.yaml', 'data/config.yaml') != ''
        run: if [ -f package-lock.json ]; then npm ci --no-audit --no-fund; else npm install --no-package-lock --no-audit --no-fund; fi
      - name: Get the data branch, and stop if the repository is public
        id: brain
        if: hashFiles('config.yaml', 'data/config.yaml') != ''
        run: npm run pi-brain -- workflow
      - name: Ingest, and analyze what is queued
        if: steps.brain.outputs.run == 'true'
        run: npm run ingest
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
      - name: Write the report
        if: steps.brain.outputs.run == 'true'
        run: npm run --silent report >> "$GITHUB_STEP_SUMMARY"
      - name: Push what was committed, also after a failure
        if: ${{ !cancelled() && steps.brain.outputs.run == 'true' }}
        run: npm run sync
      - name: Propose lessons
        if: steps.brain.outputs.run == 'true'
        run: npm run review -- --pr
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - id: pages
        if: steps.brain.outputs.deploy == 'true'
        uses: actions/configure-pages@v6
      - name: Build
        if: steps.brain.outputs.run == 'true'
        run: npm run build -- --out "$RUNNER_TEMP/site" --base "$BASE_PATH/"
        env:
          BASE_PATH: ${{ steps.pages.outputs.base_path }}
      - name: Keep the site as an artifact, until site.publish is set
        if: steps.brain.outputs.deploy == 'false'
        uses: actions/upload-artifact@v7
        with:
          name: site
          path: ${{ runner.temp }}/site
          retention-days: 7
      - if: steps.brain.outputs.deploy == 'true'
        uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: nightly
    if: needs.nightly.outputs.deploy == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
