// Reductions and scans on AMDGPU: the steps of the processor's generation for a whole wave, and
// steps among the active lanes alone for any other.
//
// Switching the inactive lanes on (whole-wave mode) would be shorter, but LLVM spills and reloads
// registers inside such a region, which overwrites the variables of those lanes.
#pragma once
#include <whole_wave.h>

#include "../lane_list.h"

INLINE words fold_full(fold_kind kind, operation op, words value) {
  if (kind == REDUCE) return reduce_wave(op, value);
  return kind == SCAN ? scan_wave(op, value) : exscan_wave(op, value);
}

// One step for each active lane, for processors without ds_bpermute.
INLINE words fold_serially(fold_kind kind, operation op, words value, lane_mask active) {
  words folded = op.identity;
  for (; active; active &= active - 1) {
    dl_u32 lane = __builtin_ctzll(active);
    _Bool counts = kind == REDUCE || (kind == SCAN ? lane <= lane_id() : lane < lane_id());
    words combined = op.combine(folded, broadcast(op.wide, value, lane));
    folded = counts ? combined : folded;
  }
  return folded;
}

// The last of the `scanned` values in the half of the wave that starts at lane `first`.
INLINE words total_of_half(operation op, words scanned, dl_u32 members, dl_u32 first) {
  words last = broadcast(op.wide, scanned, first + highest_lane(members | 1));
  return members ? last : op.identity;
}

// Each half of a wave64 is a list of its own, as ds_bpermute does not always cross between them.
INLINE words fold_by_halves(fold_kind kind, operation op, words value, lane_mask active) {
  dl_u32 lower = active, upper = active >> 32, first = wave_size() == 32 ? 0 : lane_id() & 32;
  dl_u32 below = (first ? upper : lower) & ((1u << lane_id() % 32) - 1);
  lane_list list = {
      __builtin_popcount(below), below ? first + highest_lane(below) : lane_id(),
      __builtin_elementwise_max(__builtin_popcount(lower), __builtin_popcount(upper))};
  words scanned = scan_list(op, value, list, active);
  if (kind == REDUCE && wave_size() == 32) return broadcast(op.wide, scanned, highest_lane(lower));
  words in_half = kind == EXSCAN ? exclude_own(op, scanned, value, list, active) : scanned;
  if (wave_size() == 32) return in_half;
  words carry = total_of_half(op, scanned, lower, 0);
  if (kind == REDUCE) return op.combine(carry, total_of_half(op, scanned, upper, 32));
  return first ? op.combine(carry, in_half) : in_half;
}

INLINE words fold_active(fold_kind kind, operation op, words value) {
  lane_mask active = active_lanes();
  if (__builtin_expect(active == all_lanes(), 1)) return fold_full(kind, op, value);
  if (__dl_bpermute_reach == 0) return fold_serially(kind, op, value, active);
  return fold_by_halves(kind, op, value, active);
}
