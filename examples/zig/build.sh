#!/bin/sh
# Run with DEVLIBS_PATH naming the bundled libraries, or a build made with --from-rocm.
set -e
python -m ziglang build-obj "$(dirname "$0")/damped.zig" -target amdgcn-amdhsa -mcpu gfx1100 \
    -O ReleaseFast -fno-emit-bin -femit-llvm-bc=damped.bc
devlibs link damped.bc -o damped.hsaco
