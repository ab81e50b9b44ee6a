#!/bin/sh
# Run in this folder, with DEVLIBS_PATH naming a build made with --from-rocm.
set -e
cmake -S . -B build -G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_PREFIX_PATH="$DEVLIBS_PATH"
cmake --build build
