#!/bin/sh
# `brook roofline`, against closed forms. The devices' figures are those of store.c.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/../cli/support.sh"
export BROOK_CACHE_DIR="$work/cache"

has() { case $output in *"$1"*) ;; *) fail "'$1' is missing from: $output" ;; esac }
roofline() { "$brook" roofline "$@"; }

# A machine that is only described needs no device and no cache.
prints "flops/byte     GFLOP/s  bound
       0.1           5  memory
         1          50  memory
        10         500  memory
        30        1500  arithmetic
       100        1500  arithmetic
      1000        1500  arithmetic
ridge: 30 flops per byte" roofline --peak 1500 --bandwidth=50 --intensity 0.1,1,10,30,100,1000
machines="--cpu-peak 4 --peak 500 --link 12"
# shellcheck disable=SC2086
job() { roofline $machines --flops "$1" --transfer "$2"; }
prints "CPU: 0.5 ms
GPU: 4.004 ms (4 ms of transfer, 0.004 ms of arithmetic), bound by transfer
speed-up: 0.12x" job 2e6 48e6
says 0 "speed-up: 0.25x" job 2e6 24e6
prints "CPU: 1687.5 ms
GPU: 22.5 ms (9 ms of transfer, 13.5 ms of arithmetic), bound by arithmetic
speed-up: 75.00x" job 6.75e9 108e6
says 0 "speed-up: 125.00x" job 1 0
says 0 "" roofline --peak 1e30 --bandwidth 1e-30 --intensity 1e-30,1e30 --svg wide.svg
if grep -Eq 'nan|inf' wide.svg; then fail "the plot has no numbers"; fi
[ ! -e cache ] || fail "a device was measured"

for bad in 0 -1 nan inf 0x10 5x " 5" 1,2; do
    says 2 "'--peak' takes a positive number, such as 50 or 2e6, not '$bad'" roofline --peak "$bad"
done
for bad in "1," ,1 1,,2 1,0 "1;2"; do
    says 2 "'--intensity' takes positive numbers" roofline --peak 1 --bandwidth 1 --intensity "$bad"
done
says 2 "1e999, which is not between" job 1e999 1
says 2 "'--transfer' takes a number of bytes" job 1 -1
says 2 "'--peak' needs a value" roofline --peak
says 2 "'--peak' needs a value" roofline --peak=
says 2 "'--peak' is given twice" roofline --peak 1 --peak 2
says 2 "has no option '--peaks'" roofline --peaks 1
says 2 "'--peak' also needs '--bandwidth'" roofline --peak 1
says 2 "'--intensity' also needs '--peak'" roofline --intensity 1
says 2 "also needs '--transfer'" roofline --cpu-peak 4 --peak 500 --link 12 --flops 1
says 2 "'--json' is for this machine's devices" roofline --json --peak 1 --bandwidth 1
says 2 "'--measure' is for this machine's devices" roofline --measure --peak 1 --bandwidth 1
says 2 "'--flops' does not go with a program" roofline --flops 1 a.br
says 2 "'--peak' also needs '--link'" roofline --peak 1 --bandwidth 1 a.br
says 2 "for a program, but no file" roofline -DN=1
says 2 "has no option '--peak'" "$brook" explain --peak 1 a.br
says 1 "missing/a.svg" roofline --peak 1 --bandwidth 1 --svg missing/a.svg

"$STORE"
prints "cpu
  single: 4 GFLOP/s, from 0.5 flops per byte; 1G divisions/s, 100M sines/s
  double: 2 GFLOP/s, from 0.25 flops per byte; 500M divisions/s, 50M sines/s
  memory: 8 GB/s
  costs: 0 us to launch, 100 ms to compile, 0 us to start
cuda:0
  single: 400 GFLOP/s, from 5 flops per byte; 100G divisions/s, 10G sines/s
  double: 200 GFLOP/s, from 2.5 flops per byte; 50G divisions/s, 5G sines/s
  memory: 80 GB/s
  link: 2 GB/s to it, 1 GB/s from it, and 5 us for each copy
  costs: 9 us to launch, 50 ms to compile, 300 ms to start" env BROOK_DEVICE=cuda "$brook" roofline
says 0 '{"name": "cuda:0", "single_peak": 4e+11, ' env BROOK_DEVICE=cuda "$brook" roofline --json
says 1 "more than BROOK_MEMORY allows" env BROOK_MEMORY=64M "$brook" roofline --measure
says 1 "'fast' cannot be measured" env BROOK_DEVICE=fast "$brook" roofline

cat >a.br <<'END'
#include <brook/brook.h>
kernel void twice(float a<>, out float r<>) { r = 2 * a; }
kernel void wave(double k, double a<>, out double r<>) { r = sin(a) / exp(k); }
kernel void product(int n, float a[][], out float r<>) {
    r = 0;
    for (int k = 0; k < n; k++)
        r += a[instance().y][k] * a[k][instance().x];
}
int main(void) {
    static float data[10000];
    float a<10000>, b<10000>, m<20, 20>, p<20, 20>;
    double x<1000>, y<1000>;
    streamRead(a, data);
    twice(a, b);
    streamWrite(b, data);
    for (int i = 0; i < 4; i++) {
        wave(i, x, y);
        streamSync(y);
    }
    product(20, m, p);
    streamSync(p);
    return 3;
}
END
gpu="--peak 30000 --bandwidth 80 --link 1"

# twice: 80 kB at 8 GB/s, and copies that read and write as much again. On the GPU a launch takes
# 4 us and a copy 10 us. It saves 0.9 ns for each element, which repays the launch at 4444.
# wave: a sine and a division for each element, at 20 ns and 2 ns. The exp is the same for all.
# product: 8000 multiply-adds at 2G a second. Counting and indexing are free.
# shellcheck disable=SC2086
says 3 "1. interpreted over 10000 elements on check
    a.br:14: twice
    work: 80 kB, 10k flops, 0.125 per byte; 80 kB of transfers
    cpu: 10 us and 20 us of transfers, bound by transfer
    that GPU: 5 us and 100 us of transfers, bound by transfer
    that GPU breaks even at no size, or at 4.44k elements without the transfers

2. interpreted over 1000 elements on check, launched 4 times
    a.br:17: wave
    work: 16 kB, 3k flops, 0.188 per byte
    cpu: 22 us, bound by arithmetic
" roofline $gpu a.br --svg a.svg
has "    work: 3.2 kB, 16k flops, 5 per byte
    cpu: 4 us, bound by arithmetic
    that GPU: 4.04 us, bound by the cost of launching"
has "all launches and transfers
    cpu: 122 us"
prints 6 grep -c '<circle' a.svg
says 0 "that GPU: 30000 GFLOP/s, 80 GB/s" cat a.svg

# Only a plot is replaced, and that is checked before the program runs.
says 1 "will not overwrite 'a.br'" roofline a.br --svg a.br
cat >b.br <<'END'
kernel void größe(float a<>, out float r<>) { r = a + 1; }
int main(void) { float a<1000>; größe(a, a); streamSync(a); return 0; }
END
says 0 "To compare it with a GPU" roofline b.br
# shellcheck disable=SC2086
says 0 "% of that roof" env BROOK_DEVICE=cpu "$brook" roofline $gpu b.br --svg a.svg
has "cpu: 1 us, bound by memory"
says 0 "as it ran" cat a.svg
has ">größe, 1000 elements<"
