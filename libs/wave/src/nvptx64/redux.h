// One-instruction reductions of 32-bit integers, from sm_80 on.
#pragma once
#include <devlibs/internal/operations.h>

// Reduces `*value` over the `active` lanes if the hardware can, and says whether it did.
INLINE _Bool try_redux(operation op, words *value, dl_u32 active) {
#if __CUDA_ARCH__ >= 800
#define TRY(OP, T, instruction)                                             \
  if (op.combine == combine_##OP##_##T) {                                   \
    *value = from_u32(__nvvm_redux_sync_##instruction(to_##T(*value), active)); \
    return 1;                                                               \
  }
  TRY(add, i32, add) TRY(min, i32, min) TRY(max, i32, max)
  TRY(add, u32, add) TRY(min, u32, umin) TRY(max, u32, umax)
  TRY(and, i32, and) TRY(or, i32, or) TRY(xor, i32, xor)
  TRY(and, u32, and) TRY(or, u32, or) TRY(xor, u32, xor)
#undef TRY
#else
  (void)op, (void)value, (void)active;
#endif
  return 0;
}
