// One-instruction reductions of 32-bit values, from sm_80 on.
#pragma once
#include <devlibs/internal/operations.h>

#include "intrinsics.h"

// Turns a float's bits into an integer that sorts as the float does, and back again.
INLINE dl_i32 ordered(dl_i32 bits) { return bits ^ (dl_u32)(bits >> 31) >> 1; }

// Reduces `*value` over the `active` lanes if the hardware can, and says whether it did.
INLINE _Bool try_redux(operation op, words *value, dl_u32 active) {
  if (__oclc_ISA_version < 800) return 0;
#define TRY(OP, T, instruction)                                     \
  if (op.combine == combine_##OP##_##T) {                           \
    *value = from_u32(redux_##instruction(to_u32(*value), active)); \
    return 1;                                                       \
  }
  TRY(add, i32, add) TRY(min, i32, min) TRY(max, i32, max)
  TRY(add, u32, add) TRY(min, u32, umin) TRY(max, u32, umax)
  TRY(and, i32, and) TRY(or, i32, or) TRY(xor, i32, xor)
  TRY(and, u32, and) TRY(or, u32, or) TRY(xor, u32, xor)
#undef TRY
  _Bool is_min = op.combine == combine_min_f32;
  if (is_min || op.combine == combine_max_f32) {
    // Combining with the identity replaces a NaN, which has no place in the order.
    dl_i32 key = ordered(to_i32(op.combine(*value, op.identity)));
    key = is_min ? redux_min(key, active) : redux_max(key, active);
    *value = from_i32(ordered(key));
    return 1;
  }
  return 0;
}
