#!/bin/sh
# declarations.sh CC SOURCE_DIR: Brook's constants and function types are those of Khronos's headers.
set -eu
cc=$1 root=$2
headers='#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>'
if ! echo "$headers" | "$cc" -x c -fsyntax-only - 2>/dev/null; then
    echo "skipped: the headers of EGL and OpenGL are not installed"
    exit 77
fi
"$cc" -x c -fsyntax-only -I"$root/src" - <<END
$headers
#include "device/gl/declarations.h"
#define SAME_VALUE(name, value) _Static_assert(name == value, #name);
#define SAME_TYPE(member, name, result, ...) \\
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name);
BR_GL_CONSTANTS(SAME_VALUE)
BR_EGL_FUNCTIONS(SAME_TYPE)
BR_EGL_EXTENSION_FUNCTIONS(SAME_TYPE)
BR_GL_FUNCTIONS(SAME_TYPE)
BR_GL_EXTENSION_FUNCTIONS(SAME_TYPE)
END
