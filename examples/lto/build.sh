#!/bin/sh
# Run in this folder, with DEVLIBS_PATH naming a build made with --from-rocm.
set -e
flags=$(devlibs select --mcpu gfx1100 --wave 64 --flags lto)
eval "clang-22 $flags -O2 scan.c -o scan.hsaco"
