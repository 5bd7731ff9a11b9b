#!/bin/sh
# commands.sh PART: making module files, loading them and building them in.
. "$(dirname "$0")/support.sh"

loader=$BUILD/tests/deploying/test_deploying_loader
cpu=$(target_of cpu)
fused="4 11 18 16 23 30 in 1" unfused="4 11 18 16 23 30 in 2"
cp "$here/small.br" .

# patch FILE OFFSET TEXT
patch() {
    printf %s "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

refusals() {
    says 2 "unknown target 'sm90'" "$brook" compile --module --target=sm90 small.br -o a.brm
    says 2 "unknown operation 'scan'" \
        "$brook" compile --module --target="$cpu" --operations=scan small.br -o a.brm
    says 2 "needs '--target'" "$brook" compile --module --types=int small.br -o a.brm
    says 1 "'--types' has 'quad'" \
        "$brook" compile --module --target="$cpu" --types=quad small.br -o a.brm
    says 2 "given twice" "$brook" compile --module --target="$cpu" --target sm_90 small.br -o a.brm
    says 2 "add '--module'" "$brook" compile small.br -o a.brm
    says 2 "-o NAME.brm" "$brook" compile --module small.br
    says 1 "would overwrite the input" "$brook" compile --module small.br -o small.br
    echo precious >notes.txt
    says 1 "will not overwrite 'notes.txt'" "$brook" compile --module small.br -o notes.txt
    says 1 "cannot write 'none/a.brm'" "$brook" compile --module small.br -o none/a.brm
    cp notes.txt notes.brm
    says 1 "'notes.brm' is not a Brook module" "$brook" build "$here/loader.c" notes.brm -o a
    says 2 "is a module already" "$brook" compile notes.brm -o a
    prints "./notes.brm ./notes.txt ./small.br" echo ./*
}

modules() {
    prints "" "$brook" compile --module --target="$cpu,gl" --operations=none small.br -o small
    prints "$fused" "$loader" small.brm
    prints "$unfused" bare "$loader" small.brm
    prints "$unfused" bare BROOK_DEVICE=auto "$loader" small.brm
    prints "$unfused" bare BROOK_DEBUG=pieces=3,index=64 "$loader" small.brm
    says 1 "the step 'scan' on 'int': it is not among what was compiled ahead for $cpu" \
        bare "$loader" small.brm scan
    says 0 "missing: cannot find the C compiler 'cc'" bare "$brook" devices
    says 0 "runs: the modules' kernels, unfused" bare "$brook" devices small.brm

    mkdir elsewhere
    cp small.br elsewhere
    (cd elsewhere && BROOK_THREADS=1 BROOK_CACHE_DIR=$work/cold \
        "$brook" compile --module --target="$cpu" --operations=none small.br -o renamed.kernels)
    cmp small.brm elsewhere/renamed.kernels || fail "a module should be the same each time"
    prints "$unfused" bare "$loader" elsewhere/renamed.kernels

    patch small.brm $(($(wc -c <small.brm) - 9)) damage
    prints "$fused" "$loader" small.brm
    says 1 "in the call of 'advance': a module's code for $cpu is damaged" bare "$loader" small.brm

    prints "" "$brook" compile --module -DSTEP=0 small.br -o source.brm
    prints "4 8 12 16 20 24 in 2" bare BROOK_DEVICE=check "$loader" source.brm
    says 1 "install GCC or Clang, or name one in BROOK_CC; or compile the kernels ahead, with '--target=$cpu'" \
        bare "$loader" source.brm

    [ "$cpu" != portable ] || return 0
    prints "" "$brook" compile --module --target=sse2 --operations=none small.br -o narrow.brm
    prints "$unfused" bare "$loader" narrow.brm
}

without_nvrtc() {
    needs_nvrtc
    prints "" "$brook" compile --module --target=sm_80 --operations=none small.br -o sm_80.brm
    BROOK_DEBUG='' "$BUILD/tests/deploying/test_deploying_without_nvrtc"
}

embedding() {
    prints "" "$brook" compile --module --target="$cpu" --operations=scans small.br -o small.brm
    prints "" "$brook" build -DBUILT_IN "$here/loader.c" small.brm -o from_module
    prints "" "$brook" compile --target="$cpu" --operations=none small.br -o small
    prints "" "$brook" build -Wall -Wextra -pedantic -DBUILT_IN "$here/loader.c" small.c -o from_functions
    rm small.*
    prints "4 15 33 49 72 102 in 3" bare ./from_module - scan
    prints "$unfused" bare ./from_functions
    prints "$fused" ./from_functions
    prints "$unfused" bare "$BUILD/tests/deploying/test_deploying_from_cmake"
}

"$1"
