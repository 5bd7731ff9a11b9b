# The headers of C++ that a .cu file may include, written to the folder `shims`.

# These are C's headers under another name.
foreach(name assert ctype errno fenv float inttypes limits locale math setjmp signal stdarg stdbool
        stddef stdint stdio stdlib string time wchar)
  file(GENERATE OUTPUT ${shims}/c${name} CONTENT "#include <${name}.h>\n")
endforeach()

# Programs often include these and use nothing of them, or only min, max and swap. Any other use is
# reported where it stands.
foreach(name algorithm array atomic chrono complex deque exception fstream functional iomanip ios
        iostream istream iterator limits list map memory mutex new numeric ostream queue random set
        sstream stdexcept string thread tuple type_traits unordered_map utility vector)
  file(GENERATE OUTPUT ${shims}/${name} CONTENT "/* <${name}> is outside Brook's subset. */\n")
endforeach()

# Parts of cuda_runtime.h that programs name, and declarations that kernels have without a header.
foreach(name builtin_types common_functions cuda_device_runtime_api device_atomic_functions
        device_functions device_types driver_functions host_defines math_functions
        sm_20_atomic_functions sm_20_intrinsics sm_30_intrinsics sm_60_atomic_functions
        vector_functions)
  file(GENERATE OUTPUT ${shims}/${name}.h CONTENT "#include <cuda_runtime.h>\n")
endforeach()

file(GENERATE OUTPUT ${shims}/math_constants.h CONTENT "\
#define CUDART_INF HUGE_VAL
#define CUDART_INF_F HUGE_VALF
#define CUDART_NAN ((double)NAN)
#define CUDART_NAN_F NAN
#define CUDART_PI M_PI
#define CUDART_PI_F ((float)M_PI)
")

# The other headers of the old runtimes, which a .br file may include.
foreach(name brook.hpp brook/brt.hpp brook/brtvector.hpp brook/kerneldesc.hpp brook/profiler.hpp
        brook/Device.h brook/KernelInterface.h)
  file(GENERATE OUTPUT ${shims}/${name} CONTENT "#include <brook/brook.hpp>\n")
endforeach()
