// Lane identity, masks and reads of one lane on AMDGPU.
#pragma once
#include <devlibs/internal/words.h>

#include "intrinsics.h"

typedef dl_u64 lane_mask;

INLINE dl_u32 wave_size(void) { return __builtin_amdgcn_wavefrontsize(); }

INLINE dl_u64 ballot(_Bool predicate) {
  return wave_size() == 32 ? ballot32(predicate) : ballot64(predicate);
}

INLINE dl_u64 active_lanes(void) { return ballot(1); }
INLINE dl_u64 all_lanes(void) { return ~(dl_u64)0 >> (64 - wave_size()); }

INLINE dl_u32 count_below(dl_u64 mask) {
  dl_u32 low = __builtin_amdgcn_mbcnt_lo(mask, 0);
  return wave_size() == 32 ? low : __builtin_amdgcn_mbcnt_hi(mask >> 32, low);
}

INLINE dl_u32 lane_id(void) { return count_below(all_lanes()); }

INLINE words broadcast(_Bool wide, words value, dl_u32 lane) {
  return PER_WORD(wide, __builtin_amdgcn_readlane(value[WORD], lane));
}

INLINE words broadcast_first(_Bool wide, words value) {
  return PER_WORD(wide, __builtin_amdgcn_readfirstlane(value[WORD]));
}

INLINE _Bool has_lane(lane_mask mask, dl_u32 lane) {
  return (wave_size() == 32 ? (dl_u32)mask >> lane : mask >> lane) & 1;
}

// The result means nothing unless `source` is active and within ds_bpermute's reach. For one beyond
// it the hardware stays in this half of the wave, but the readlane that LLVM makes of a uniform
// `source` does not.
INLINE words read_lane(_Bool wide, words value, dl_u32 source, lane_mask active) {
  (void)active;
  return PER_WORD(wide, ds_bpermute(source * 4, value[WORD]));
}
