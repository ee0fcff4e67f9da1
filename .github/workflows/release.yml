# Publishes the packages when a tag such as v0.2.0 is pushed. docs/contributing.md has the steps.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pack:
    # A new platform needs a row here, and its name in tools/pack/platform.ts.
    strategy:
      matrix:
        include:
          - platform: linux-x64
            runner: ubuntu-24.04
    runs-on: ${{ matrix.runner }}
    container:
      image: node:20-bookworm
      # The cluster test makes a network of its own.
      options: --cap-add SYS_ADMIN --cap-add NET_ADMIN
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: apt-get update && apt-get install --yes iproute2
      - run: .ci/run
      - run: npm run test:git-install
      - run: npm run pack
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/*.tgz
          compression-level: 0

  publish:
    if: github.ref_type == 'tag'
    needs: pack
    runs-on: ubuntu-24.04
    environment: npm
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish, with tfn last so that its dependencies exist
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          main="./tfn-${GITHUB_REF_NAME#v}.tgz"
          test -f "$main"
          registry=$(npm config get registry)
          npm config set "${registry#*:}:_authToken" "$NODE_AUTH_TOKEN"
          for tarball in ./tfn-[a-z]*.tgz "$main"; do npm publish "$tarball" --access public; done
