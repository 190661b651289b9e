name: Benchmarks

on: pull_request

permissions:
  contents: read

concurrency:
  group: benchmarks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 40
    steps:
      - name: Install git
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git libc6-dev binutils

      # This is the pull request merged into its base, so the first parent is what to compare with.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba

      - name: Install GCC 16 and CMake 4.4
        run: |
          cmake/install_toolchain /opt/toolchain
          echo /opt/toolchain/bin >> "$GITHUB_PATH"
          git config --global --add safe.directory "$PWD"

      # The new side is built last, so its program is the one that the last step checks. That step
      # decides on images: a pull request that changes one refreshes the baseline.
      - uses: ./
        with:
          build: ./run --version && cp build/release/bin/sunlit "$RUNNER_TEMP/new"
          program: build/release/bin/sunlit
          options: |
            --budget=180
            --allow-new-pictures

      - name: Check counters and images
        if: ${{ !cancelled() }}
        run: bench/gate "$RUNNER_TEMP/new"
