# A thin layer over CMake. Each goal first installs what it needs and does not find.
#
#   make                  the commands and the libraries, in build/
#   make run              finds the edges in IMAGE=photo.png, and writes OUTPUT=build/edges.png
#   make test             ARGS go to ctest, as in ARGS='-R examples'
#   make test-all         also the slow tests, and many more random programs
#   make harden           fuzzing and other long checks; ARGS='--help' lists their options
#   make bench            ARGS go to bench/run.py, as in ARGS='--device cpu'
#   make octave           the Octave package, build/brook-octave.tar.gz
#   make install          into PREFIX=/usr/local, under DESTDIR
#   make package          a .deb and a tarball, in build/
#   make lint, make format, make clean
#
# BUILD names the build folder, CMAKE_FLAGS go to CMake, and SETUP=off forbids installing.

BUILD := build
OUTPUT := $(BUILD)/edges.png
PREFIX ?= /usr/local
PYTHON ?= python3
JOBS ?= $(shell nproc 2>/dev/null || echo 2)

# Paths reach the recipes through the environment, so that any character in them stays text.
override IMAGE := $(value IMAGE)
override OUTPUT := $(value OUTPUT)
export BUILD CMAKE_FLAGS IMAGE JOBS OUTPUT PREFIX PYTHON SETUP
MAKEOVERRIDES :=

.PHONY: all run test test-all harden bench octave install package lint format clean
.NOTPARALLEL:

all:
	@scripts/setup.sh build
	@scripts/build.sh brook_product

run:
	@scripts/setup.sh run
	@scripts/build.sh example_edges
	@"$$BUILD/examples/example_edges" -o "$$OUTPUT" $${IMAGE:+"$$IMAGE"}

test:
	@scripts/setup.sh test
	@scripts/build.sh all
	@scripts/test.sh $(ARGS)

test-all: override ARGS += -C all
test-all: test

harden:
	@scripts/setup.sh harden
	@"$$PYTHON" -u tests/hardening/harden.py --build "$$BUILD" --work "$$BUILD-harden" \
		--jobs "$$JOBS" $(ARGS)

bench:
	@scripts/setup.sh bench
	@scripts/build.sh bench_programs
	@"$$PYTHON" -u bench/run.py --build "$$BUILD" $(ARGS)

octave:
	@scripts/setup.sh build
	@scripts/build.sh octave_package

install: all
	@cmake --install "$$BUILD" --prefix "$$PREFIX"

package: all
	@cd "$$BUILD" && cpack

lint:
	@scripts/setup.sh lint
	@scripts/build.sh all
	@scripts/lint.sh

format:
	@scripts/setup.sh lint
	@scripts/lint.sh --fix

clean:
	@if [ -f "$$BUILD/CMakeCache.txt" ] && [ ! -f "$$BUILD/CMakeLists.txt" ]; then \
		echo "Removing $$BUILD"; rm -rf -- "$$BUILD"; fi
