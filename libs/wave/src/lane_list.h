// A scan over any set of up to 32 lanes that involves no other lane.
//
// The lanes form a list, each pointing at the one below, and every step doubles how far the
// pointers reach.
#pragma once
#include <devlibs/internal/operations.h>
#include <lanes.h>

typedef struct {
  dl_u32 rank;      // How many lanes of the list are below this one.
  dl_u32 previous;  // The nearest of them, else this lane.
  dl_u32 longest;   // At least the length of the list, and the same in every active lane.
} lane_list;

INLINE dl_u32 highest_lane(dl_u32 mask) { return 31 - __builtin_clz(mask); }

INLINE words scan_list(operation op, words value, lane_list list, lane_mask active) {
  dl_u32 source = list.previous;
#pragma nounroll
  for (dl_u32 reach = 1; reach < list.longest; reach *= 2) {
    words combined = op.combine(read_lane(op.wide, value, source, active), value);
    value = PER_WORD(op.wide, list.rank >= reach ? combined[WORD] : value[WORD]);
    source = to_u32(read_lane(0, from_u32(source), source, active));
  }
  return value;
}

// The exclusive scan of `value`, from its inclusive one.
INLINE words exclude_own(operation op, words scanned, words value, lane_list list,
                         lane_mask active) {
  if (op.remove) return op.remove(scanned, value);
  words below = read_lane(op.wide, scanned, list.previous, active);
  return list.rank ? below : op.identity;
}
