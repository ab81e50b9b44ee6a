#!/bin/sh
# Run in this folder, with DEVLIBS_PATH naming a build made with --from-rocm.
set -e
libs=$(devlibs select --mcpu gfx1100 --flags triton)
python sine.py gfx1100 "$libs" sine.hsaco
