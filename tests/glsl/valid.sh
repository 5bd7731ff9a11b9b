#!/bin/sh
# valid.sh BROOK FILE...: the reference compiler accepts each shader of these files' kernels.
set -eu
if ! command -v glslangValidator >/dev/null; then
    echo "SKIPPED: glslangValidator is not installed"
    exit 77
fi
brook=$1
shift
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for file; do
    "$brook" emit --target=glsl "$file"
done >"$folder/all"
cd "$folder"
awk '/^#version/ { close(shader); shader = ++count ".comp" } { print >shader }' all
glslangValidator ./*.comp
