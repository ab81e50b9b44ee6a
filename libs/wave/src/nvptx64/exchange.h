// Match, broadcast and shuffle on NVIDIA.
#pragma once
#include "lanes.h"

INLINE dl_u32 match(_Bool wide, words value) {
  return wide ? match_any64(active_lanes(), to_u64(value))
              : match_any32(active_lanes(), to_u32(value));
}

INLINE words broadcast(_Bool wide, words value, dl_u32 lane) {
  return read_lane(wide, value, lane, active_lanes());
}

INLINE words broadcast_first(_Bool wide, words value) {
  dl_u32 active = active_lanes();
  return read_lane(wide, value, __builtin_ctz(active), active);
}

INLINE words shuffle(_Bool wide, words value, dl_u32 source, dl_u32 active, _Bool full) {
  (void)full;
  return read_lane(wide, value, source, active);
}
