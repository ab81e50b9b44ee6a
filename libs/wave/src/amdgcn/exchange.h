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

// `source` is one of the `active` lanes. `full` is a constant that promises a whole wave.
INLINE words shuffle(_Bool wide, words value, dl_u32 source, lane_mask active, _Bool full) {
  if (__dl_bpermute_reach == 0) return shuffle_serially(wide, value, source, active, value);
  words near = read_lane(wide, value, source, active);
  if (wave_size() <= (dl_u32)__dl_bpermute_reach) return near;
  _Bool crosses = (source ^ lane_id()) & 32;
  if (!__dl_has_permlane64) return shuffle_serially(wide, value, source, ballot(crosses), near);
  // A value from the other half passes through the lane of this half that faces its source.
  dl_u32 relay = source ^ 32;
  words far = read_lane(wide, PER_WORD(wide, permlane64(value[WORD])), relay, active);
  words read = crosses ? far : near;
  if (full || __builtin_expect(active == all_lanes(), 1)) return read;
  return shuffle_serially(wide, value, source, ballot(crosses && !has_lane(active, relay)), read);
}
