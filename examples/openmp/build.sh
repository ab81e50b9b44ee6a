#!/bin/sh
# Run in this folder, with DEVLIBS_PATH naming a build made with --from-rocm.
set -e
flags=$(devlibs select --mcpu gfx942 --flags openmp)
eval "clang-22 $flags -O2 -c sine.c"
eval "clang-22 $flags -O2 sine.o -lm --no-offloadlib -o sine"
