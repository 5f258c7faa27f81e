# Ingests the inbox, lets a configured model analyze what is new, and publishes the site.
# Like the other brain workflows, it does nothing where no brain is tracked.
name: Brain

on:
  push:
    branches-ignore: [brain/lessons]
  workflow_dispatch:

permissions: {}

# One writer at a time. A newer run takes the place of one that waits, so each does all outstanding work.
concurrency:
  group: brain

jobs:
  update:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write
      pages: read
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
      - id: pages
        if: steps.brain.outputs.deploy == 'true'
        uses: actions/configure-pages@v6
      - name: Ingest and build
        if: steps.brain.outputs.run == 'true'
        run: npm run ingest && npm run build -- --out "$RUNNER_TEMP/site" --base "$BASE_PATH/"
        env:
          BASE_PATH: ${{ steps.pages.outputs.base_path }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
      - name: Push what was committed, also after a failure
        if: ${{ !cancelled() && steps.brain.outputs.run == 'true' }}
        run: npm run sync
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
    needs: update
    if: needs.update.outputs.deploy == 'true'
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
