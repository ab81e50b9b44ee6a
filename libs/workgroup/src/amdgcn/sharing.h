// Barriers and local memory on AMDGPU.
#pragma once
#include "../slots.h"

DEFINE_SLOTS(wave32_slots, 32);
DEFINE_SLOTS(wave64_slots, 64);

// A variant keeps only the array of its own wave size.
INLINE LOCAL words *slot_for_each_wave(void) {
  if (__builtin_amdgcn_wavefrontsize() == 32) return wave32_slots;
  return wave64_slots;
}

#define FENCED_BARRIER(...)                              \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, __VA_ARGS__); \
  __builtin_amdgcn_s_barrier();                          \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, __VA_ARGS__)

INLINE void barrier(void) { FENCED_BARRIER("workgroup"); }

// Does not wait for global memory.
INLINE void local_barrier(void) { FENCED_BARRIER("workgroup", "local"); }
