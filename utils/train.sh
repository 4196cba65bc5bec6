#!/usr/bin/env bash
# Trains the decision tree on this machine and rebuilds SpecPar with it. See --help.
set -euo pipefail
# shellcheck source=utils/common.sh
source "$(dirname "$0")/common.sh"

"$root/utils/build.sh" --tests
# Debian's scikit-learn belongs to Debian's interpreter.
SPECPAR_BUILD_DIR=$build PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 "$root/utils/training/main.py" "$@"
"$root/utils/build.sh"
