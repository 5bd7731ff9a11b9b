#!/bin/sh
# `brook run`: options, and the program's arguments, input, status and signals.
. "$(dirname "$0")/support.sh"
mkdir temporary
export TMPDIR="$work/temporary"

prints 20 "$brook" run "$data/scale.br"
prints 20 "$brook" run -DFACTOR=3 -U FACTOR -O0 -g -Wall -Wextra -Wshadow -pedantic -std=c99 \
    -fno-builtin --fast-math "$data/scale.br" -L. -l m
says 7 "[a b][--help][][-o]" "$brook" run "$data/process.br" -- 7 "a b" --help "" -o
prints 2 sh -c 'echo I | "$0" run "$1" -- input' "$brook" "$data/process.br"
says 143 "" "$brook" run "$data/process.br" -- signal

says 0 "brook: device=cpu calls=2 launches=1 compiles=" env BROOK_STATS=1 "$brook" run "$data/scale.br"
says 1 "scale.br:17: error: " env BROOK_DEVICE=abacus "$brook" run "$data/scale.br"
says 1 "cannot find the C compiler 'no-such-cc'" env BROOK_CC=no-such-cc "$brook" run "$data/scale.br"

printf 'int main(void) {\n\n    float s<4>, idle;\n    return 0;\n}\n' >idle.br
says 0 "idle.br:3:17: warning: unused variable" "$brook" run -Wall idle.br
says 1 "idle.br:3:17: error: unused variable" "$brook" run -Wall -Werror idle.br

# A signal arrives while the compiler works.
cat >interrupted-cc <<'END'
#!/bin/sh
case " $* " in *" -E "*) ;; *) kill -TERM $PPID ;; esac
exec cc "$@"
END
chmod +x interrupted-cc
says 143 "" env BROOK_CC="$work/interrupted-cc" "$brook" run idle.br
prints "" ls -A temporary
