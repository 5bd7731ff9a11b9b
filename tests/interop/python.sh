#!/bin/sh
# python.sh LIBRARY_DIR PACKAGE SCRIPT: runs a script with the module brook, in a Python that has
# the package.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
export LD_LIBRARY_PATH="$1${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export PYTHONPATH="$root/bindings/python" PYTHONDONTWRITEBYTECODE=1
found="import importlib.util, sys; sys.exit(not importlib.util.find_spec('$2'))"
if [ "$2" = numpy ]; then # The tests ask for copies and devices.
    found="import numpy; assert numpy.lib.NumpyVersion(numpy.__version__) >= '2.1.0'"
fi
for python in ${PYTHON:-} "$root/build-tools/bin/python3" python3; do
    if "$python" -c "$found" 2>/dev/null; then
        exec "$python" "$3"
    fi
done
echo "skipped: no Python here has a recent $2"
exit 77
