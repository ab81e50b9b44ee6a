#!/bin/sh
# Run in this folder, with DEVLIBS_PATH naming a build made with --from-rocm.
set -e
flags=$(devlibs select --mcpu gfx1100 --wave 64 --flags hip)
eval "clang-22 $flags -O2 -nogpuinc --offload-device-only --no-gpu-bundle-output scan.hip -o scan.hsaco"

clang-22 --config="$DEVLIBS_PATH/hip.cfg" --offload-arch=gfx942:xnack+,gfx1030,gfx1100 \
  -O2 -nogpuinc --offload-device-only scan.hip -o scan.hipfb
