# `schedule` and `gl` would fuse the stencils at any size, and take seconds to compile them.
foreach(name fft cg molecules cloth fluid)
  application_test(${name} small CONFIGS cpu schedule-mixed cuda)
  application_test(${name} devices SLOW CONFIGS check schedule cpu-pieces cpu-unfused sse2 gl)
  application_test(${name} full SLOW CONFIGS cpu cuda-sized)
endforeach()

application_test(fft numpy CONFIGS cpu cuda)
foreach(name cg molecules fluid)
  application_test(${name} files CONFIGS cpu)
endforeach()
