// Steps within rows of 16 lanes, by data-parallel primitives (gfx8 on).
#pragma once
#include <devlibs/internal/operations.h>

#include "lanes.h"

enum dpp_control {
  OWN_LANE = 0xe4,         // quad_perm:[0,1,2,3]
  SWAP_NEIGHBOURS = 0xb1,  // quad_perm:[1,0,3,2]
  SWAP_PAIRS = 0x4e,       // quad_perm:[2,3,0,1]
  ROW_SHIFT_UP = 0x110,    // row_shr; add the distance
  ROW_MIRROR = 0x140,
  HALF_ROW_MIRROR = 0x141,
};

enum dpp_rows { ALL_ROWS = 0xf, ODD_ROWS = 0xa, UPPER_ROWS = 0xc };

// Moves `value`; a lane with no source gets zero, which spares setting up a register.
#define MOVE_OR_ZERO(word, control) update_dpp(0, word, control, ALL_ROWS, 0xf, 1)
#define MOVE(op, value, control) PER_WORD(op.wide, MOVE_OR_ZERO(value[WORD], control))

// Moves `value`; a lane with no source, or outside `rows`, gets the identity.
#define MOVE_OR_IDENTITY(op, value, control, rows)                    \
  PER_WORD(op.wide, rows == ALL_ROWS && op.identity[WORD] == 0        \
                        ? MOVE_OR_ZERO(value[WORD], control)          \
                        : update_dpp(op.identity[WORD], value[WORD], control, rows, 0xf, 0))

// Leaves the total of a row in each of its lanes. Every lane has a source at every step.
INLINE words reduce_rows(operation op, words value) {
  value = op.combine(MOVE(op, value, SWAP_NEIGHBOURS), value);
  value = op.combine(MOVE(op, value, SWAP_PAIRS), value);
  value = op.combine(MOVE(op, value, HALF_ROW_MIRROR), value);
  return op.combine(MOVE(op, value, ROW_MIRROR), value);
}

INLINE words scan_rows(operation op, words value) {
  value = op.combine(MOVE_OR_IDENTITY(op, value, ROW_SHIFT_UP + 1, ALL_ROWS), value);
  value = op.combine(MOVE_OR_IDENTITY(op, value, ROW_SHIFT_UP + 2, ALL_ROWS), value);
  value = op.combine(MOVE_OR_IDENTITY(op, value, ROW_SHIFT_UP + 4, ALL_ROWS), value);
  return op.combine(MOVE_OR_IDENTITY(op, value, ROW_SHIFT_UP + 8, ALL_ROWS), value);
}
