// Whole-wave reduce and scans on gfx8 and gfx9, where DPP also crosses rows.
#pragma once
#include <dpp.h>

enum {
  WAVE_SHIFT_UP = 0x138,      // wave_shr:1
  END_OF_ROW_BELOW = 0x142,   // row_bcast:15
  END_OF_LOWER_HALF = 0x143,  // row_bcast:31
};

// Only the last lane is read, so the other rows need no masking.
INLINE words reduce_wave(operation op, words value) {
  value = reduce_rows(op, value);
  value = op.combine(MOVE(op, value, END_OF_ROW_BELOW), value);
  value = op.combine(MOVE(op, value, END_OF_LOWER_HALF), value);
  return broadcast(op.wide, value, 63);
}

INLINE words scan_wave(operation op, words value) {
  value = scan_rows(op, value);
  value = op.combine(MOVE_OR_IDENTITY(op, value, END_OF_ROW_BELOW, ODD_ROWS), value);
  return op.combine(MOVE_OR_IDENTITY(op, value, END_OF_LOWER_HALF, UPPER_ROWS), value);
}

INLINE words exscan_wave(operation op, words value) {
  words scanned = scan_wave(op, value);
  return MOVE_OR_IDENTITY(op, scanned, WAVE_SHIFT_UP, ALL_ROWS);
}
