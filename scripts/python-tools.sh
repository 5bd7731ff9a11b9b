#!/usr/bin/env bash
# python-tools.sh NAME==VERSION...: puts PyPI packages into build-tools/, unless they are there.
set -euo pipefail

venv=build-tools
missing=()
for package; do
    grep -qsxF "$package" $venv/installed.txt || missing+=("$package")
done
((${#missing[@]})) || exit 0
if [[ ${SETUP:-on} == off ]]; then
    echo "SETUP=off, and $venv/ lacks ${missing[*]}" >&2
    exit 1
fi
echo "Installing from PyPI into $venv/: ${missing[*]}"
[[ -x $venv/bin/pip ]] || python3 -m venv $venv
$venv/bin/pip install --quiet --disable-pip-version-check "${missing[@]}"
printf '%s\n' "${missing[@]}" >>$venv/installed.txt
