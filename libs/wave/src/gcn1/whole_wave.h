// Whole-wave reduce and scans on gfx6 and gfx7, which have ds_swizzle and no DPP.
#pragma once
#include <devlibs/internal/operations.h>
#include <lanes.h>

// Within each half of the wave, reads lane ((own & keep) | set) ^ flip.
#define SWIZZLE(op, value, keep, set, flip) \
  PER_WORD(op.wide, __builtin_amdgcn_ds_swizzle(value[WORD], ((keep) & 31) | (set) << 5 | (flip) << 10))

#define LANE_ACROSS(op, value, flip) SWIZZLE(op, value, 31, 0, flip)

// In each block of twice `half` lanes, the last lane of the first `half`.
#define END_OF_LOWER(op, value, half) SWIZZLE(op, value, -2 * half, half - 1, 0)

INLINE words reduce_wave(operation op, words value) {
  value = op.combine(LANE_ACROSS(op, value, 1), value);
  value = op.combine(LANE_ACROSS(op, value, 2), value);
  value = op.combine(LANE_ACROSS(op, value, 4), value);
  value = op.combine(LANE_ACROSS(op, value, 8), value);
  value = op.combine(LANE_ACROSS(op, value, 16), value);
  return op.combine(broadcast(op.wide, value, 0), broadcast(op.wide, value, 32));
}

typedef struct {
  words inclusive, exclusive;
} scans;

// Joins pairs of scanned blocks of `half` lanes.
INLINE scans join_blocks(operation op, scans blocks, dl_u32 half, words end_of_lower) {
  words carry = lane_id() & half ? end_of_lower : op.identity;
  return (scans){op.combine(carry, blocks.inclusive), op.combine(carry, blocks.exclusive)};
}

INLINE scans both_scans(operation op, words value) {
  scans blocks = {value, op.identity};
  blocks = join_blocks(op, blocks, 1, END_OF_LOWER(op, blocks.inclusive, 1));
  blocks = join_blocks(op, blocks, 2, END_OF_LOWER(op, blocks.inclusive, 2));
  blocks = join_blocks(op, blocks, 4, END_OF_LOWER(op, blocks.inclusive, 4));
  blocks = join_blocks(op, blocks, 8, END_OF_LOWER(op, blocks.inclusive, 8));
  blocks = join_blocks(op, blocks, 16, END_OF_LOWER(op, blocks.inclusive, 16));
  return join_blocks(op, blocks, 32, broadcast(op.wide, blocks.inclusive, 31));
}

INLINE words scan_wave(operation op, words value) { return both_scans(op, value).inclusive; }
INLINE words exscan_wave(operation op, words value) { return both_scans(op, value).exclusive; }
