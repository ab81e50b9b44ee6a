// Lane identity, masks and reads of one lane on NVIDIA.
#pragma once
#include <devlibs/internal/words.h>

#include "intrinsics.h"

typedef dl_u32 lane_mask;

INLINE dl_u32 wave_size(void) { return 32; }
INLINE dl_u32 lane_id(void) { return __nvvm_read_ptx_sreg_laneid(); }
INLINE dl_u32 active_lanes(void) { return __nvvm_activemask(); }
INLINE dl_u32 all_lanes(void) { return ~0u; }
INLINE dl_u32 ballot(_Bool predicate) { return __nvvm_vote_ballot_sync(active_lanes(), predicate); }
INLINE _Bool has_lane(dl_u32 mask, dl_u32 lane) { return mask >> lane & 1; }
INLINE dl_u32 lanes_below(dl_u32 mask) { return mask & __nvvm_read_ptx_sreg_lanemask_lt(); }
INLINE dl_u32 count_below(dl_u32 mask) { return __builtin_popcount(lanes_below(mask)); }

// Every lane of `active` must call this with the same mask, and `source` must be one of them.
INLINE words read_lane(_Bool wide, words value, dl_u32 source, dl_u32 active) {
  return PER_WORD(wide, __nvvm_shfl_sync_idx_i32(active, value[WORD], source, 31));
}
