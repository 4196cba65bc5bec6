#!/usr/bin/env bash
# Builds SpecPar and runs all tests: lit tests, unit tests, hazards and workloads.
# Arguments go to lit, as in `utils/test.sh --filter hazards/`.
set -euo pipefail
# shellcheck source=utils/common.sh
source "$(dirname "$0")/common.sh"

"$root/utils/build.sh" --tests
exec lit-22 --succinct --verbose "$@" "$build/test" "$build/test/unit"
