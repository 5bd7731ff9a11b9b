#!/bin/sh
# planted.sh PYTHON LIBRARY: the check of the interface names each of these changes.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp -R "$here/../../include" "$here/record.txt" "$folder"
cd "$folder/include/brook"

sed -i -e '/ br_stream_swap(/d' \
    -e 's/int64_t br_stream_count(const br_stream/int64_t br_stream_count(br_stream/' \
    -e 's/^    int threads; /    unsigned threads; /' \
    -e 's/^    br_stream \*values;/    int added; br_stream *values;/' \
    -e 's/BR_OP_INC = 7/BR_OP_INC = 8/' \
    -e 's/typedef void br_text_writer/typedef int br_text_writer/' brook.h
sed -i '/define BR_VERSION/d' types.h
sed -i 's/cudaMemcpyDefault/cudaMemcpyAny/' cuda/driver_types.h
echo 'brook | symbol | br_removed | exported' >>"$folder/record.txt"

status=0
"$1" "$here/interface.py" "$2" --include "$folder/include" --record "$folder/record.txt" --add \
    >"$folder/report" || status=$?
cat "$folder/report"
[ $status != 77 ] || exit 77
[ $status = 1 ]
for fact in 'function | br_stream_swap' 'function | br_stream_count' \
    'member | struct br_context_desc.threads' 'offset | struct br_sort_desc.values' \
    'size | struct br_sort_desc' 'value | BR_OP_INC' 'typedef | br_text_writer' \
    'macro | BR_VERSION' 'value | cudaMemcpyDefault' 'symbol | br_removed'; do
    grep -qF "| $fact |" "$folder/report" || { echo "FAILED: it missed $fact" && exit 1; }
done
