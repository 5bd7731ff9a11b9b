#!/bin/sh
# .cu files on the command line: nvcc's options, object files, `emit` and `--profile`.
. "$(dirname "$0")/support.sh"
cp "$data/count.cu" .
mkdir -p toolkit/crt
echo '#error not for Brook' | tee toolkit/cuda_runtime.h >toolkit/crt/host_defines.h

prints 64 "$brook" run -arch=sm_90 -gencode arch=compute_90,code=sm_90 -lineinfo -G -O3 \
    --use_fast_math -std=c++17 -Xcompiler -Wall,-Werror -Xptxas=-v -I toolkit -lcudart count.cu
says 2 "nvcc's option '-ptx' is not supported: 'brook emit" "$brook" run -ptx count.cu
says 2 "libraries are outside the subset" "$brook" run count.cu -lcublas
says 2 "'-arch' needs a value" "$brook" run count.cu -arch
says 2 "'main.cpp' is C++" "$brook" run count.cu main.cpp
says 2 "takes a .br file" "$brook" compile count.cu -o count

prints "" "$brook" build -c -DTHREADS=3 count.cu -o count.o
prints "" "$brook" build count.o -o count
prints 6 ./count
says 0 "count" "$brook" emit --target=cuda -arch=sm_80 count.cu

says 2 "but BROOK_DEVICE is 'cpu'" "$brook" run --profile count.cu
says 0 "transactions" env -u BROOK_DEVICE "$brook" run --profile count.cu
says 0 "no block kernel ran" env -u BROOK_DEVICE "$brook" run --profile "$data/scale.br"

# The report names the line that uses the macro.
says 1 "count.cu:23" env BROOK_DEVICE=check ./count twice

printf '__global__ void k(int *p) { p[4] = 1; }\nint main(void) { int s<4>; k<<<1, 1>>>(s); }' >past.br
says 1 "past.br:1: error: out-of-bounds" env BROOK_DEVICE=check "$brook" run past.br

printf 'int main() {\n    const int n = 2;\n    return missing(n);\n}\n' >wrong.cu
says 1 "wrong.cu:3:12: error: " "$brook" run wrong.cu
