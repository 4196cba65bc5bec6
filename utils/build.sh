#!/usr/bin/env bash
# Installs missing Debian packages and builds SpecPar into build/, or into $SPECPAR_BUILD_DIR.
set -euo pipefail
# shellcheck source=utils/common.sh
source "$(dirname "$0")/common.sh"

usage="usage: utils/build.sh [--tests]    (--tests adds what the tests need)"
packages=(clang-22 llvm-22-dev lld-22 libomp-22-dev cmake ninja-build libjansson-dev libstb-dev)
targets=(all)
case "$*" in
"") ;;
--tests)
  packages+=(llvm-22-tools flang-22 libgtest-dev libpolly-22-dev gcc make time python3-yaml
    python3-sklearn python3-tqdm)
  targets+=(unit-tests)
  ;;
-h | --help) echo "$usage" && exit ;;
*) die "unknown arguments '$*'; $usage" ;;
esac

require_packages "${packages[@]}"
if [[ ! -e $build/build.ninja ]]; then
  echo "Building SpecPar in $build"
  quietly cmake -S "$root" -B "$build" -G Ninja || die "CMake could not configure the build"
fi
quietly ninja -C "$build" "${targets[@]}" || die "the build failed"
