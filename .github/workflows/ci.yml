# Tests every change. A tag such as v0.2.0 also builds the packages and the images, and drafts a release.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # Bare systems, so that whatever the scripts forget to install is missed.
  test:
    strategy:
      fail-fast: false
      matrix:
        system: ["debian:12", "ubuntu:24.04"]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: ${{ matrix.system }}
      options: --init --privileged # some tests install on a private copy of the system
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$PWD"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/go-build
            ~/.cache/masktrack
            ~/go/pkg/mod
          key: ${{ matrix.system }}-${{ hashFiles('go.sum', 'scripts/lib/go.sh', 'engine/internal/hub/*.go') }}
          restore-keys: ${{ matrix.system }}-
      - run: scripts/demo
      # CI=true would fail the tests that need ../shared, which is not in the repository. They are listed as skipped.
      - run: env --unset=CI scripts/test
      - if: matrix.system == 'debian:12'
        run: scripts/lint

  version:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag, the code and the changelog agree
        run: |
          test "$GITHUB_REF_NAME" = "v$(scripts/version)"
          grep --line-regexp --fixed-strings "## $(scripts/version)" CHANGELOG.md

  package:
    needs: [test, version]
    strategy:
      matrix:
        system: ["debian:12", "ubuntu:24.04"]
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - name: Build a package for each runtime
        shell: bash
        env:
          SYSTEM: ${{ matrix.system }}
          BUILDS: cpu cuda13 ${{ runner.arch == 'X64' && 'cuda12' || '' }}
        run: |
          for build in $BUILDS; do
            deb=$(MASKTRACK_RUNTIME_BUILD=$build scripts/package)
            mv "$deb" "${deb%.deb}_${SYSTEM/:/}_$build.deb"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ strategy.job-index }}
          path: dist/*.deb
          if-no-files-found: error

  image:
    needs: [test, version]
    strategy:
      matrix:
        include:
          - { name: cpu, target: cpu }
          - { name: cuda13, target: cuda, cuda: 13 }
          - { name: cuda12, target: cuda, cuda: 12 }
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    env:
      NAME: ${{ matrix.name }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: buildah build --target ${{ matrix.target }} --build-arg CUDA=${{ matrix.cuda }} --tag "masktrack:$NAME" .
      - run: scripts/check-image "masktrack:$NAME"
      - name: Push
        env:
          TOKEN: ${{ github.token }}
        run: |
          buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$TOKEN"
          buildah push "masktrack:$NAME" "docker://ghcr.io/${GITHUB_REPOSITORY,,}:$(scripts/version)-$NAME"

  release:
    needs: [package, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: packages-*
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum -- *.deb >SHA256SUMS)
          awk '/^## / { n++; next } n == 1' CHANGELOG.md |
            gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file - dist/*
