# `pkg install` runs this. The tarball has Brook's library and headers beside these sources.
MKOCTFILE ?= mkoctfile
SOURCES := $(wildcard *.c arrayfun/*.c)

# Brook's worker threads and its handlers for fork and exit outlive an unloading.
__brook__.mex: $(SOURCES) libbrook.a
	CFLAGS='-O1 -fexceptions' $(MKOCTFILE) --mex -D_GNU_SOURCE -I. -Iheaders -o $@ $(SOURCES) libbrook.a \
		-Wl,-Bsymbolic -Wl,-z,nodelete -lpthread -ldl -lm
