#!/bin/sh
# `brook devices`, with CMake as the judge of its JSON.
. "$(dirname "$0")/support.sh"

for name in cpu cuda gl check "(auto)"; do
    says 0 "$name" "$brook" devices
done
says 0 "cuda: unavailable: " env CUDA_VISIBLE_DEVICES= "$brook" devices
says 1 "BROOK_THREADS" env BROOK_THREADS=many "$brook" devices

CUDA_VISIBLE_DEVICES='' __EGL_VENDOR_LIBRARY_FILENAMES=/none "$brook" devices --json >devices.json
cat >read.cmake <<'END'
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(FATAL_ERROR "too old")
endif()
file(READ devices.json text)
foreach(i 0 1 2 3)
  foreach(key name available auto)
    string(JSON ${key} GET "${text}" devices ${i} ${key})
  endforeach()
  string(JSON reason TYPE "${text}" devices ${i} reason)
  string(JSON properties TYPE "${text}" devices ${i} properties)
  list(APPEND rows "${name} ${available} ${auto} ${reason} ${properties}")
endforeach()
list(SORT rows)
message("${rows}")
END
attempt "$CMAKE" -P read.cmake
case $output in *"too old"*) skip "this CMake cannot read JSON" ;; esac
prints "check ON OFF NULL OBJECT;cpu ON ON NULL OBJECT;cuda OFF OFF STRING OBJECT;gl OFF OFF STRING OBJECT" \
    "$CMAKE" -P read.cmake
