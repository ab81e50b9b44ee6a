// Match and shuffle on AMDGPU.
//
// Loops here run on a mask, so that all lanes stay in them together.
#pragma once
#include "lanes.h"

INLINE dl_u64 match(_Bool wide, words value) {
  dl_u64 peers = 0, pending = active_lanes();
  do {
    _Bool same = to_u64(value) == to_u64(broadcast(wide, value, __builtin_ctzll(pending)));
    dl_u64 group = ballot(same);
    peers = same ? group : peers;
    pending &= ~group;
  } while (pending);
  return peers;
}

// Serves the `pending` lanes, one distinct source at a time. The others keep `result`.
INLINE words shuffle_serially(_Bool wide, words value, dl_u32 source, dl_u64 pending,
                              words result) {
  while (pending) {
    dl_u32 lane = __builtin_amdgcn_readlane(source, __builtin_ctzll(pending));
    words read = broadcast(wide, value, lane);
    result = source == lane ? read : result;
    pending &= ~ballot(source == lane);
  }
  return result;
}

INLINE words bpermute(_Bool wide, words value, dl_u32 source) {
  return PER_WORD(wide, ds_bpermute(source * 4, value[WORD]));
}

// Reads the lane of the other half that has the place of `source` in this one.
INLINE words bpermute_other_half(_Bool wide, words value, dl_u32 source, _Bool full) {
  if (full) return bpermute(wide, PER_WORD(wide, permlane64(value[WORD])), source);
  // The value passes through a third lane, which may be inactive.
  words swapped = PER_WORD(wide, permlane64(set_inactive(value[WORD], 0)));
  words read = bpermute(wide, swapped, set_inactive(source, 0));
  return PER_WORD(wide, strict_wwm(read[WORD]));
}

// `source` is one of the `active` lanes. `full` is a constant that promises a whole wave.
INLINE words shuffle(_Bool wide, words value, dl_u32 source, dl_u64 active, _Bool full) {
  if (__dl_bpermute_reach == 0) return shuffle_serially(wide, value, source, active, value);
  words near = bpermute(wide, value, source);
  if (wave_size() <= (dl_u32)__dl_bpermute_reach) return near;
  _Bool crosses = (source ^ lane_id()) & 32;
  if (!__dl_has_permlane64) return shuffle_serially(wide, value, source, ballot(crosses), near);
  words far = bpermute_other_half(wide, value, source, full);
  return crosses ? far : near;
}
