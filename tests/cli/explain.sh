#!/bin/sh
# `brook explain`: its account, and what passes through it.
. "$(dirname "$0")/support.sh"
export BROOK_DEVICE=check TMPDIR="$work/tmp"
mkdir tmp

has() { case $output in *"$1"*) ;; *) fail "'$1' is missing from: $output" ;; esac }

name=$(printf 'a "b" \033[1m\\.br')
cat >"$name" <<'END'
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
kernel void scale(float k, float a<>, out float r<>) { r = k * a; }
int main(int argc, char **argv) {
    float a<SIZE>, data[SIZE] = {0};
    streamRead(a, data);
    for (int i = 0; i < 1000; i++)
        scale(2, a, a);
    for (int n = 1; n <= 20; n++) {
        float b<n>;
        scale(2, b, b);
    }
    printf("%s %c\n", argv[1], getchar());
    fflush(stdout);
    if (strcmp(argv[1], "stop") == 0 && kill(getppid(), SIGTERM) == 0)
        sleep(60);
    return 7;
}
END
echo x >input

# The program's arguments, input, output and status pass through, and its loops are folded.
says 7 "one two x" "$brook" explain -DSIZE=250 "$name" -- "one two" <input
has '1. interpreted over 250 elements on check, launched 1000 times
    a "b" ?[1m\.br:10: scale
    fusion stopped: this device runs each call at once
    work: 2 kB, 250 operations, of which 250 are flops'
has "9. interpreted over 8 elements on check
"
has "10. interpreted over other sizes on check, launched 12 times"
has "launches: 1020 in "
has "transfers to the device: 1 with 1 kB in "

# A trace that outgrows the limit on file sizes does not end the program.
cat >long.br <<'END'
kernel void one(out float y<>) { y = 1; }
int main(void) { float s<4>; for (int i = 0; i < 500; i++) { one(s); streamSync(s); } }
END
prints "" "$brook" build long.br -o long
(ulimit -f 8 && BROOK_DEVICE=check BROOK_TRACE=long.json ./long 2>/dev/null) || fail "the limit ended it"

# A signal for the command ends the program, which is still explained. The trace may be kept too.
says 143 "launches: 1020 in " env BROOK_TRACE=kept.json "$brook" explain -DSIZE=1 "$name" -- stop <input
prints 1020 grep -c '"cat":"launch"' kept.json
prints "" ls -A tmp

cat >moves.br <<'END'
__global__ void mark(float *x) { x[0] = 1; }
int main(void) { float x<1>; mark<<<1, 1>>>(x); }
END
says 0 "Work moved to check: block kernels run on the GPU" \
    env BROOK_DEVICE=auto BROOK_DEBUG=gpu=check "$brook" explain moves.br
has "starts of the GPU's driver: 1 in "

echo 'int main(void) { return 0; }' >idle.br
says 0 "The program launched nothing." "$brook" explain idle.br
says 1 "to 'idle.br': it exists, and is not a trace" env BROOK_TRACE=idle.br "$brook" explain idle.br
says 2 "no file was given" "$brook" explain
says 2 "the program's own go after '--'" "$brook" explain idle.br --fast
