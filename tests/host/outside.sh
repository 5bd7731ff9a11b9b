#!/bin/sh
# outside.sh: real C++, textures and CUDA's libraries get one message that names them, with a caret.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/../cli/support.sh"

# refused TEXT LINE...: the last line is the one that is reported.
refused() {
    name=$1
    shift
    printf '%s\n' "$@" 'int later = 1;' >prog.cu
    says 1 "$name" "$brook" build -c prog.cu -o prog.o
    case $output in
    *"error:"*"error:"*) fail "more than one error: $output" ;;
    "prog.cu:$#:"*"$name"*"outside the subset"*"^"*) ;;
    *) fail "not at line $#, or with no caret: $output" ;;
    esac
}

refused templates '#include <stdio.h>' 'template <typename T> __global__ void k(T *p) { T x; }'
refused classes 'class Timer { public: Timer(); };'
refused "member functions" 'struct Complex { float r;' '  __device__ float size() { return r; } };'
refused "default values of members" 'struct Options { int n = 4; };'
refused "base classes" 'struct A { int n; };' 'struct B : A { int m; };'
refused "overloaded operators" 'float3 operator+(float3 a, float3 b) { return a; }'
refused "overloaded functions" 'void show(int x) {}' 'void show(float x) {}'
refused "(iostream)" '#include <iostream>' 'int main() { std::cout << 1 << std::endl; }'
refused "(iostream)" '#include <iostream>' 'using namespace std;' 'int main() { cout << 1; }'
refused "std::vector" '#include <vector>' 'using namespace std;' 'void f(vector<float> &v) {}'
refused chrono '#include <chrono>' 'int main() { auto t = std::chrono::steady_clock::now(); }'
refused "return 'auto'" 'auto twice(int x) { return 2 * x; }'
refused lambdas 'int main() { auto f = [&](int x) { return x; }; }'
refused exceptions 'int main() { try { } catch (...) { } }'
refused namespaces 'namespace mine { int x; }'
refused "over a range" 'int main() { int a[2]; for (int x : a) {} }'
refused "if constexpr" 'int main() { if constexpr (sizeof(int) == 4) return 1; }'
refused "enum class" 'enum class Mode { A, B };'
refused texture '__global__ void k(cudaTextureObject_t t) { tex1Dfetch<float>(t, 0); }'
refused texture 'texture<float, 2> image;'
refused cudaGraph_t 'int main() { cudaGraph_t graph; cudaGraphCreate(&graph, 0); }'
refused Thrust '#include <stdio.h>' '#include <thrust/device_vector.h>'
refused cuBLAS '#include "cublas_v2.h"'
refused "cooperative groups" '#include <cooperative_groups.h>'

# The library's names are free for a program's own use.
cat >own.cu <<'END'
using namespace std;
struct Pair { int set, (*copy)(int); };
void fill(float *vector, int list) { for (int map = 0; map < list; map++) vector[map] = 0; }
main() { float array[2]; fill(array, 2); }
END
prints "" "$brook" build -c own.cu -o own.o
