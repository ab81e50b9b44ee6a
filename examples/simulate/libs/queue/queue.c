#include "queue.h"

unsigned queue_reserve(unsigned *length) {
  unsigned long callers = __builtin_amdgcn_ballot_w64(1);
  unsigned rank = __builtin_amdgcn_mbcnt_lo(callers, 0);
  if (__builtin_amdgcn_wavefrontsize() == 64) // Each variant keeps only its own answer.
    rank = __builtin_amdgcn_mbcnt_hi(callers >> 32, rank);

  unsigned first = 0;
  if (rank == 0)
    first = __atomic_fetch_add(length, __builtin_popcountl(callers), __ATOMIC_RELAXED);
  return __builtin_amdgcn_readfirstlane(first) + rank;
}
