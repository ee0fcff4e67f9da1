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
    runs-on: ubuntu-24.04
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
      - run: npm run pack -- all
      - run: mv dist/platforms/*.tgz dist
      - run: npm run tool -- node --conditions=tfn-source test/platforms/checks.ts dist/checks
      - uses: actions/upload-artifact@v4
        with:
          name: tarballs
          path: dist/*.tgz
          compression-level: 0
      - uses: actions/upload-artifact@v4
        with:
          name: checks
          path: dist/checks

  # Each addon of native/platforms.ts, on its own hardware.
  check:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, image: "node:20-buster" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, image: "node:20-buster" }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, image: "node:24-alpine" }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm, image: "node:24-alpine" }
          - { platform: win32-x64, runner: windows-2025 }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - shell: bash
        env:
          PLATFORM: ${{ matrix.platform }}
          IMAGE: ${{ matrix.image }}
        run: |
          mv "tfn-native-$PLATFORM"-[0-9]*.tgz addon.tgz
          rm tfn-native-[a-z]*.tgz tfn-libtensorflow-*.tgz tfn-tfjs-*.tgz
          echo '{ "type": "module" }' >package.json
          script='npm install ./*.tgz && node program.js conformance models saving worker'
          if [ -z "$IMAGE" ]; then exec sh -c "$script"; fi
          docker run --volume "$PWD:/app" --workdir /app "$IMAGE" sh -c "$script"

  publish:
    if: github.ref_type == 'tag'
    needs: check
    runs-on: ubuntu-24.04
    environment: npm
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: tarballs
      - name: Publish, with tfn last so that its dependencies exist
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          main="./tfn-${GITHUB_REF_NAME#v}.tgz"
          test -f "$main"
          registry=$(npm config get registry)
          npm config set "${registry#*:}:_authToken" "$NODE_AUTH_TOKEN"
          for tarball in ./tfn-[a-z]*.tgz "$main"; do npm publish "$tarball" --access public; done
