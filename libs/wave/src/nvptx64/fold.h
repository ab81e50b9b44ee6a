// Reductions and scans on NVIDIA.
#pragma once
#include "../lane_list.h"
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

INLINE words fold_sparse(fold_kind kind, operation op, words value, dl_u32 active) {
  dl_u32 below = lanes_below(active);
  lane_list list = {count_below(active), below ? highest_lane(below) : lane_id(),
                    __builtin_popcount(active)};
  words scanned = scan_list(op, value, list, active);
  if (kind == REDUCE) return read_lane(op.wide, scanned, highest_lane(active), active);
  return kind == SCAN ? scanned : exclude_own(op, scanned, value, list, active);
}

INLINE words fold_active(fold_kind kind, operation op, words value) {
  dl_u32 active = active_lanes();
  if (kind == REDUCE && try_redux(op, &value, active)) return value;
  return active == all_lanes() ? fold_full(kind, op, value) : fold_sparse(kind, op, value, active);
}
