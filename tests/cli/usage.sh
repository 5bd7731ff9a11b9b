#!/bin/sh
# Help, the version, and mistakes in the command line.
. "$(dirname "$0")/support.sh"

prints "brook $VERSION" "$brook" --version
says 2 "usage: brook COMMAND" "$brook"
for command in run explain roofline build compile emit devices cache; do
    says 0 "  $command " "$brook" --help
    says 0 "usage: brook $command" "$brook" $command --help
    says 0 "usage: brook $command" "$brook" help $command
    says 2 "'brook $command' has no option '--bogus'" "$brook" $command --bogus
done
says 2 "unknown command 'launch'" "$brook" launch
says 2 "as in 'brook run a.br'" "$brook" a.br
says 2 "no file was given" "$brook" run
says 2 "'-D' needs a value" "$brook" run a.br -D
says 2 "arguments go after '--'" "$brook" run "$data/scale.br" 100
says 2 "-o PROGRAM" "$brook" build a.br
says 2 "-o NAME" "$brook" compile a.br
says 2 "takes one source file" "$brook" emit --target=c
says 2 "unknown target 'metal'" "$brook" emit --target=metal a.br
says 2 "unknown action 'purge'" "$brook" cache purge
says 1 "cannot read 'absent.br': No such file" "$brook" run absent.br
says 1 "has no function 'main'" "$brook" run "$data/weights.br"

says 2 "unknown dialect 'brook2'" "$brook" run --std=brook2 "$data/scale.br"

for words in --version --help devices; do
    says 1 "cannot write to standard output" sh -c '"$0" $1 >/dev/full' "$brook" $words
done
