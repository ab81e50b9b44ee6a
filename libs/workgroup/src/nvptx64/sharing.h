// Barriers and local memory on NVIDIA.
#pragma once
#include "../slots.h"

DEFINE_SLOTS(warp_slots, 32);

INLINE LOCAL words *slot_for_each_wave(void) { return warp_slots; }
INLINE void barrier(void) { __syncthreads(); }
INLINE void local_barrier(void) { barrier(); }
