#!/bin/sh
# commands.sh: the gl device as the brook command shows it.
cli=$(cd "$(dirname "$0")/../cli" && pwd)
# shellcheck source=tests/cli/support.sh
. "$cli/support.sh"

listing=$("$brook" devices)
if echo "$listing" | grep -E '^gl(:0)?: unavailable'; then
    skip "no gl device"
fi
for key in renderer features storage_blocks storage_block_bytes shared_bytes; do
    says 0 "  $key: " echo "$listing"
done
says 0 '{"name": "gl:0", "available": true' "$brook" devices --json
case $listing in *"kind: hardware"*) ;; *"gl:"?" (auto)"*) fail "auto is software: $listing" ;; esac

"$brook" build "$cli/data/count.cu" -o count
says 1 ".cu programs do not run on gl" ./count

cat >twice.br <<'END'
kernel void twice(float x<>, out float y<>) { y = 2 * x; }
int main(void) {
    float host = 21, x<1>;
    streamRead(x, &host);
    twice(x, x);
    streamWrite(x, &host);
    return host != 42;
}
END
"$brook" build twice.br -o twice
prints "" ./twice
says 0 "device=gl:0 calls=1 launches=1" env BROOK_STATS=1 BROOK_DEVICE=gl:0 ./twice
says 1 "device 'gl:99' is unavailable: EGL shows" env BROOK_DEVICE=gl:99 ./twice
says 1 "unavailable: EGL has no driver" env __EGL_VENDOR_LIBRARY_FILENAMES=/none ./twice
case $listing in *llvmpipe*) ;; *) exit 0 ;; esac
case $listing in *"kind: hardware"*) exit 0 ;; esac
says 1 "does not offer OpenGL 4.3" env MESA_GL_VERSION_OVERRIDE=4.2 ./twice
prints "" env MESA_GL_VERSION_OVERRIDE=4.3 MESA_GLSL_VERSION_OVERRIDE=430 \
    MESA_EXTENSION_OVERRIDE='-GL_ARB_buffer_storage -GL_ARB_gpu_shader_int64' ./twice
