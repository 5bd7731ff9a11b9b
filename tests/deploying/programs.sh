#!/bin/sh
# programs.sh PART: whole programs must print the same without a compiler as with one, and as on the
# reference wherever the results are exact.
. "$(dirname "$0")/support.sh"

# agrees EXPECTED COMMAND...
agrees() {
    file=$1
    shift
    "$@" >seen.txt || fail "$* failed"
    diff "$file" seen.txt || fail "$* should print the same as with a compiler"
}

# build_everything TARGET SETTING...: leaves in fused.txt what it prints with those settings.
build_everything() {
    prints "" "$brook" build --target="$1" "$here/everything.br" -o everything
    shift
    env BROOK_DEBUG= "$@" ./everything >fused.txt
    BROOK_DEBUG='' BROOK_DEVICE=check ./everything 2>warnings.txt | grep -v '^~' >reference.txt
    grep -v '^~' fused.txt | diff reference.txt - || fail "it should agree with the reference"
}

everything_on_cpu() {
    build_everything "$(target_of cpu)" BROOK_DEVICE=cpu
    agrees fused.txt bare ./everything
    agrees fused.txt bare BROOK_DEVICE=auto ./everything
    agrees fused.txt bare BROOK_DEBUG=pieces=3 ./everything
    ./everything flowing >fused.txt
    agrees fused.txt bare BROOK_MEMORY=150K ./everything flowing
}

everything_interpreted() {
    needs_nvrtc
    build_everything sm_90 BROOK_DEVICE=check BROOK_DEBUG=schedule=gpu
    agrees fused.txt on_gpu ./everything
    agrees fused.txt on_gpu BROOK_DEBUG=schedule=gpu,compiler=none,pieces=3 ./everything
}

everything_on_gpu() {
    gpu=$(target_of cuda:0)
    [ -n "$gpu" ] || skip "there is no NVIDIA GPU"
    build_everything "$gpu" BROOK_DEVICE=cuda
    agrees fused.txt bare BROOK_DEVICE=cuda BROOK_DEBUG=compiler=none ./everything
    agrees fused.txt bare BROOK_DEVICE=cuda BROOK_DEBUG=compiler=none,pieces=3 ./everything
    # With no code for the CPU, "auto" has to find the GPU.
    agrees fused.txt bare BROOK_DEVICE=auto BROOK_DEBUG=compiler=none ./everything
    cuda_program "$gpu" BROOK_DEVICE=auto BROOK_DEBUG=compiler=none
}

# first_rank COMMAND...: runs it on two ranks, and prints what the first does.
first_rank() {
    # shellcheck disable=SC2016 # Each rank expands them.
    "$here/../mpi/on.sh" 2 sh -c '"$@" >"rank$OMPI_COMM_WORLD_RANK.txt"' sh "$@" && cat rank0.txt
}

everything_on_ranks() {
    [ -e "$BUILD/libbrook_mpi.a" ] || skip "Brook was built without MPI"
    prints "" "$brook" build --mpi --target="$(target_of cpu)" "$here/everything.br" -o everything
    first_rank ./everything >fused.txt
    agrees fused.txt first_rank env BROOK_CC=no-cc ./everything
    says 1 "compilers, of which one is missing" "$here/../mpi/on.sh" 1 ./everything : -n 1 env BROOK_CC=no-cc ./everything
}

# cuda_program TARGET SETTING...
cuda_program() {
    prints "" "$brook" build --target="$1" "$here/../../examples/cuda/scan.cu" -o scan
    shift
    agrees "$here/../cuda/expected/scan.txt" bare "$@" ./scan
}

other_dialects() {
    cpu=$(target_of cpu)
    cuda_program "$cpu" BROOK_DEVICE=auto
    cat >old.br <<'END'
Attribute[GroupSize(4, 1, 1)] kernel void twice(float a<>, out float b[][]) {
    b[instance().y][instance().x] = 2 * a;
}
kernel void large(float a<>, vout[1] float b<>) { if (a > 4) { b = a; push(b); } }
int main() {
    float data[] = {1, 2, 3, 4, 5, 6, 7, 8}, a<2, 4>, b<2, 4>;
    streamRead(a, data);
    twice(a, b);
    large(b, a);
    streamPrint(a);
}
END
    prints "" "$brook" build --std=brookgpu --fast-math --target="$cpu" --operations=views old.br -o old
    prints "6.00 8.00 10.00 12.00 
14.00 16.00 inf inf " bare ./old
}

"$1"
