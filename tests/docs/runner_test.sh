#!/usr/bin/env bash
# runner_test.sh: run.sh notices each way in which a page can be wrong.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/examples/common.sh
source "$here/../examples/common.sh"
enter_scratch_folder

# A tilde stands for a fence here.
refused() {
    printf '%b\n' "${2//\~/\`\`\`}" >page.md
    expect_failure "$1" bash "$here/run.sh" page.md
}

hello='#include <stdio.h>\nint main(void) { puts("hello"); }'
refused "marked 'c' is not tested" '~c\nint x;\n~'
refused "marked 'brook' is not tested" '~brook\nint x;\n~'
refused "marked '' is not tested" '~\nint x;\n~'
refused 'page.md:1: this example prints something else' "~c run\n$hello\n~\n~output\nbye\n~"
refused 'needs an output block' "~c run\n$hello\n~"
refused 'follows no program' '~output\nhello\n~'
refused "as 'brook run' says" '~brook run\nint main(void) { return 3; }\n~\n~output\n~'
refused "as 'brook check' says" '~brook check\nkernel void f(out float y<>) { y = z; }\n~'
refused "as 'brook error' says" '~brook error\nkernel void f(out int y<>) { y = 1; }\n~\n~output\n~'
refused "as 'cuda run' says" '~cuda run\nint main() { return 3; }\n~\n~output\n~'
refused "as 'cuda fault' says" '~cuda fault\nint main() { return 0; }\n~\n~output\n~'
refused 'prints something else' '~sh varying\necho threads: 2\n~\n~output\nthreads: 8\ncores: 4\n~'
refused 'is not closed' '~sh\nmake'
refused "'gone.md' leads to no file" '[here](page.md) and [there](gone.md)'
refused '2 links, 1 problems' '# The C API\n[good](#the-c-api) [bad](page.md#the-api)'
