#!/bin/sh
# Run in this folder, with DEVLIBS_PATH naming a build made with --from-rocm.
set -e
devlibs fat --target gfx942,gfx1100 --library ockl --out .
clang-22 -fopenmp --offload-arch=gfx942,gfx1100 --no-offloadlib -O2 count.c \
  -L. -ldevlibs-wave32 -ldevlibs-wave64 -o count
