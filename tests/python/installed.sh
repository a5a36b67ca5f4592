#!/usr/bin/env bash
# Builds the wheel, installs it in a new virtual environment, and tests it away from the source.
# The arguments go to pytest. $FORESTBENCH names the program, for the tests that exchange models.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH FORESTBENCH_LIBRARY

python3 -m venv venv
venv/bin/pip install --quiet --no-compile scikit-learn pandas pytest &
# Without pkg-config, no optional library can be found.
PKG_CONFIG=false venv/bin/pip wheel --quiet --no-deps --config-settings=setup-args=-Dcuda=disabled "$root"
wait $!
venv/bin/pip install --quiet forestbench-*.whl

needed=$(objdump -p venv/lib/*/site-packages/forestbench/libforestbench.so | awk '$1 == "NEEDED" { print $2 }')
if grep -Ev '^(libc|libm|libpthread|ld-linux.*)\.so' <<<"$needed"; then
    echo "the package needs more than the C library" >&2
    exit 1
fi
venv/bin/pytest -q -rs -p no:cacheprovider "$root/tests/python" "$@"
