#!/bin/sh
# Source as people save it, under names that they give it.
. "$(dirname "$0")/support.sh"

{
    printf '\357\273\277/* caf\351 \342\200\224 */\r\n'
    sed 's/    /\t/; s/$/\r/' "$data/scale.br"
    printf '// no last newline'
} >windows.br
prints 20 "$brook" run windows.br

folder='a "b" $c\n %s??/'
mkdir "$folder"
printf '#include "inner.br"\n' >"$folder/it's é.br"
cp "$data/scale.br" "$folder/inner.br"
prints 20 "$brook" run "$folder/it's é.br"

printf 'int main(void) {\r\n\tfloat s<>;\r\n\tstreamSync(s);\r\n}\r\n' >"$folder/fails.br"
says 1 "$folder/fails.br:3: error: 's' is an empty handle" "$brook" run "$folder/fails.br"

cp "$data/scale.br" @scale.br
prints "" "$brook" build @scale.br -o "@a program"
prints 20 "./@a program"
