// Reductions and scans on NVIDIA.
#pragma once
#include "lanes.h"
#include "redux.h"

INLINE words reduce_wave(operation op, words value) {
  if (try_redux(op, &value, all_lanes())) return value;
#pragma unroll
  for (int flip = 1; flip < 32; flip *= 2) {
    words other = PER_WORD(op.wide, __nvvm_shfl_sync_bfly_i32(all_lanes(), value[WORD], flip, 31));
    value = op.combine(other, value);
  }
  return value;
}

INLINE words shift_up(operation op, words value, dl_u32 delta) {
  words below = PER_WORD(op.wide, __nvvm_shfl_sync_up_i32(all_lanes(), value[WORD], delta, 0));
  return lane_id() >= delta ? below : op.identity;
}

INLINE words fold_full(fold_kind kind, operation op, words value) {
  if (kind == REDUCE) return reduce_wave(op, value);
  words scanned = value;
#pragma unroll
  for (int delta = 1; delta < 32; delta *= 2)
    scanned = op.combine(shift_up(op, scanned, delta), scanned);
  if (kind == SCAN) return scanned;
  return op.remove ? op.remove(scanned, value) : shift_up(op, scanned, 1);
}

INLINE dl_u32 highest_lane(dl_u32 mask) { return 31 - __builtin_clz(mask); }

// Inactive lanes cannot be borrowed here. The active ones form a list, each pointing at the one
// below, and every step doubles how far the pointers reach.
INLINE words fold_sparse(fold_kind kind, operation op, words value, dl_u32 active) {
  dl_u32 rank = count_below(active), count = __builtin_popcount(active);
  dl_u32 previous = rank ? highest_lane(lanes_below(active)) : lane_id();
  dl_u32 source = previous;
#pragma nounroll
  for (dl_u32 reach = 1; reach < count; reach *= 2) {
    words below = read_lane(op.wide, value, source, active);
    value = rank >= reach ? op.combine(below, value) : value;
    source = to_u32(read_lane(0, from_u32(source), source, active));
  }
  if (kind == SCAN) return value;
  if (kind == REDUCE) return read_lane(op.wide, value, highest_lane(active), active);
  words below = read_lane(op.wide, value, previous, active);
  return rank ? below : op.identity;
}

INLINE words fold_active(fold_kind kind, operation op, words value) {
  dl_u32 active = active_lanes();
  if (kind == REDUCE && try_redux(op, &value, active)) return value;
  return active == all_lanes() ? fold_full(kind, op, value) : fold_sparse(kind, op, value, active);
}
