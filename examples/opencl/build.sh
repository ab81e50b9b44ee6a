#!/bin/sh
# Run in this folder, with DEVLIBS_PATH naming a build made with --from-rocm.
set -e
flags=$(devlibs select --mcpu gfx1100 --wave 64 --flags opencl)
eval "clang-22 $flags -O2 -cl-std=CL2.0 scan.cl -o scan.hsaco"
