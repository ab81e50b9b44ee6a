// Whole-wave reduce and scans from gfx10 on, where DPP stays in a row and permlanes join the rows.
#pragma once
#include "dpp.h"

// The last lane of the other row in this half of the wave.
INLINE words end_of_other_row(operation op, words value) {
  return PER_WORD(op.wide, permlanex16(value[WORD], value[WORD], ~0u, ~0u, 0, 1));
}

INLINE words reduce_wave(operation op, words value) {
  value = reduce_rows(op, value);
  value = op.combine(end_of_other_row(op, value), value);
  if (wave_size() == 32) return value;
  if (__dl_has_permlane64) return op.combine(PER_WORD(op.wide, permlane64(value[WORD])), value);
  return op.combine(broadcast(op.wide, value, 0), broadcast(op.wide, value, 32));
}

// Combines `carry` into the `rows` of `value`. A 32-bit instruction can mask rows itself; for a
// 64-bit one it is shorter to mask the result than to build the identity.
#define CARRY_INTO(rows, op, carry, value)                                        \
  (op.wide ? PER_WORD(1, update_dpp(value[WORD], op.combine(carry, value)[WORD], OWN_LANE, rows, \
                                    0xf, 0))                                      \
           : op.combine(MOVE_OR_IDENTITY(op, carry, OWN_LANE, rows), value))

INLINE words scan_wave(operation op, words value) {
  value = scan_rows(op, value);
  words carry = end_of_other_row(op, value);
  value = CARRY_INTO(ODD_ROWS, op, carry, value);
  if (wave_size() == 32) return value;
  carry = broadcast(op.wide, value, 31);
  return CARRY_INTO(UPPER_ROWS, op, carry, value);
}

INLINE words copy_from_lane_below(operation op, words from, dl_u32 lane, words to) {
  words below = broadcast(op.wide, from, lane - 1);
  return PER_WORD(op.wide, write_lane(below[WORD], lane, to[WORD]));
}

INLINE words exscan_wave(operation op, words value) {
  words scanned = scan_wave(op, value);
  if (op.remove) return op.remove(scanned, value);
  words shifted = MOVE_OR_IDENTITY(op, scanned, ROW_SHIFT_UP + 1, ALL_ROWS);
  shifted = copy_from_lane_below(op, scanned, 16, shifted);
  if (wave_size() == 32) return shifted;
  shifted = copy_from_lane_below(op, scanned, 32, shifted);
  return copy_from_lane_below(op, scanned, 48, shifted);
}
