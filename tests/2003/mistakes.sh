#!/bin/sh
# mistakes.sh PROGRAM: each mistake of calls.c ends it with status 1 and a message with its place.
set -u
failed=0
while IFS='|' read -r mistake pattern; do
    message=$("$1" "$mistake" 2>&1)
    status=$?
    # shellcheck disable=SC2254
    case $status:$message in
    1:$pattern) ;;
    *) echo "'$mistake' gave status $status and: $message" && failed=1 ;;
    esac
done <<'END'
file|mistakes.c:1001: error: *no such file.br*
name|mistakes.c:1003: error: the module has no kernel 'product'; it has saxpy, sum*
source|<source>:1:36: error: *'q'*
empty|mistakes.c:1007: error: the source has no kernel that the host can call
count|mistakes.c:1009: error: in the call of 'saxpy': it takes 4 arguments, but 2 were given
result|mistakes.c:1011: error: in the call of 'sum': *4 bytes*8
type|mistakes.c:1013: error: *unknown type 'FILE \*'*
null|mistakes.c:1015: error: a stream is NULL
negative|mistakes.c:1017: error: *negative*
END
exit $failed
