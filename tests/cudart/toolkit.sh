#!/bin/sh
# toolkit.sh CC SOURCE_DIR CUDA_INCLUDE_DIR: Brook's constants, vector types and error texts are the
# toolkit's, and the driver functions that it binds exist. None of this needs a GPU.
set -eu
cc=$1 root=$2 toolkit=$3
libraries=$toolkit/../lib64
if [ ! -e "$libraries/libcudart.so" ] || [ ! -e "$libraries/stubs/libcuda.so" ] ||
    ! grep -q 'define CUDART_VERSION *13' "$toolkit/cuda_runtime_api.h"; then
    echo "SKIPPED: the CUDA 13 toolkit is not installed"
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ours=$root/include/brook/cuda
api=$root/src/device/cuda/api.h

{
    printf '#include <cuda_runtime.h>\n#include <stdio.h>\nint main(void) {\n'
    grep -o 'cuda[A-Za-z0-9]* = ' "$ours/driver_types.h" |
        sed 's/\(.*\) = /printf("\1 %d\\n", (int)\1);/'
    grep -o 'cuda\(Success\|Error[A-Za-z]*\) = ' "$ours/driver_types.h" |
        sed 's/\(.*\) = /printf("%s %s\\n", cudaGetErrorName(\1), cudaGetErrorString(\1));/'
    sed -n 's/^BR_CUDA_VECTORS(\([a-z]*\),.*/\11\n\12\n\13\n\14/p' "$ours/vector_types.h" |
        sed 's/.*/printf("& %zu %zu\\n", sizeof(&), _Alignof(&));/'
    echo '}'
} >"$work/list.c"
"$cc" -I"$ours" -I"$root/src" -I"$root/include" "$work/list.c" "$root/src/cudart/names.c" -o "$work/ours"
"$cc" -w -I"$toolkit" "$work/list.c" -L"$libraries" -Wl,-rpath,"$libraries" -lcudart -o "$work/theirs"
"$work/ours" >"$work/ours.txt"
"$work/theirs" >"$work/theirs.txt"
diff "$work/ours.txt" "$work/theirs.txt"
[ "$(wc -l <"$work/ours.txt")" -gt 200 ]

{
    printf '#include <cuda.h>\n#include "device/cuda/api.h"\n'
    sed -n 's/^    CUDA_\([A-Z0-9_]*\) = .*/\1/p' "$api" | while read -r name; do
        case $name in
        OUT_OF_MEMORY | NOT_READY) theirs=CUDA_ERROR_$name ;;
        EVENT_* | MEM* | STREAM_*) theirs=CU_$name ;;
        FUNC_* | POINTER_*) theirs=CU_${name%%_*}_ATTRIBUTE_${name#*_} ;;
        *) theirs=CU_DEVICE_ATTRIBUTE_$name ;;
        esac
        echo "_Static_assert((int)CUDA_$name == (int)$theirs, \"$name\");"
    done
    for pair in from.memory_type:srcMemoryType from.host:srcHost from.device:srcDevice \
        from.pitch:srcPitch to.memory_type:dstMemoryType to.host:dstHost to.device:dstDevice \
        to.pitch:dstPitch width:WidthInBytes height:Height; do
        echo "_Static_assert(offsetof(br_cuda_copy_2d, ${pair%:*}) ==
                             offsetof(CUDA_MEMCPY2D, ${pair#*:}), \"$pair\");"
    done
} | "$cc" -x c -fsyntax-only -I"$toolkit" -I"$root/src" -I"$root/include" -

{
    sed -n 's/^    X([a-z0-9_]*, *\(cu[A-Za-z0-9_]*\),.*/void \1(void), (*use_\1)(void) = \1;/p' "$api"
    echo 'int main(void) { return 0; }'
} | "$cc" -x c - -L"$libraries/stubs" -lcuda -o "$work/bound"
