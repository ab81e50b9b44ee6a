#!/bin/sh
# Run in this folder, with DEVLIBS_PATH naming a build made with --from-rocm.
set -e
export PKG_CONFIG_PATH="$DEVLIBS_PATH/amdgcn-amd-amdhsa/gfx1100/wave64"
flags=$(pkg-config --cflags --libs devlibs-gfx1100-wave64)
eval "clang-22 -O2 ../lto/scan.c $flags -o scan.hsaco"
