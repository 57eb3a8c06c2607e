# The quick tests and `demofx check` on each system. .ci/run has the other checks.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    steps:
      - name: Keep the files' line endings
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7

      - name: Install Mesa and the tests' programs on Ubuntu
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends \
            libegl1 libgl1 libegl-mesa0 libglx-mesa0 libgl1-mesa-dri \
            xvfb xauth xdotool libxrandr2 libxinerama1 libxcursor1 libxi6 x11-xserver-utils libxfixes3 \
            fonts-dejavu-core fonts-noto-core fonts-noto-color-emoji glslang-tools ffmpeg \
            pulseaudio pulseaudio-utils jackd2 dbus-daemon zsh openbox x11-xkb-utils

      # Windows' own OpenGL is 1.1.
      - name: Install Mesa on Windows
        if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v4
        with:
          pyvista: false
          install-mesa3d-offscreen: false
      - name: Choose llvmpipe over Mesa's Direct3D driver, and install FFmpeg on Windows
        if: runner.os == 'Windows'
        run: |
          echo GALLIUM_DRIVER=llvmpipe >>"$GITHUB_ENV"
          choco install --no-progress -y ffmpeg

      # macOS has a software renderer of its own, with OpenGL 4.1.
      - name: Install FFmpeg on macOS
        if: runner.os == 'macOS'
        run: brew install ffmpeg

      - id: install
        run: uv sync

      - name: Run the tests
        timeout-minutes: 120
        run: |
          # With CI set, a test that lacks a program fails instead of skipping. Only Linux has them all.
          [ "$RUNNER_OS" = Linux ] || unset CI
          uv run pytest

      - name: Run demofx check
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        timeout-minutes: 60
        # GLFW opens no window on Apple's software renderer, so that line of the report is expected to fail.
        continue-on-error: ${{ runner.os == 'macOS' }}
        run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} uv run demofx check | tee check.txt

      - name: Keep the report and the pictures that differ from their references
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.system }}
          path: |
            check.txt
            **/*.actual.png
            **/*.difference.png
