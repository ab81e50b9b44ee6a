// Any value as 32-bit words, the unit that moves between lanes. For library sources, not kernels.
//
// Algorithms are written once, over words. Each export passes them constants and has them inlined,
// so nothing generic is left in a variant.
#ifndef DEVLIBS_INTERNAL_WORDS_H
#define DEVLIBS_INTERNAL_WORDS_H

#include "../base.h"

#define INLINE static inline __attribute__((always_inline))

// A 32-bit type uses word 0 only.
typedef dl_u32 words __attribute__((ext_vector_type(2)));

#define IS_WIDE(T) (sizeof(dl_##T) == 8)

#define DEFINE_NARROW_CASTS(T)                                                               \
  INLINE words from_##T(dl_##T value) { return (words){__builtin_bit_cast(dl_u32, value), 0}; } \
  INLINE dl_##T to_##T(words value) { return __builtin_bit_cast(dl_##T, (dl_u32)value[0]); }
#define DEFINE_WIDE_CASTS(T)                                                 \
  INLINE words from_##T(dl_##T value) { return __builtin_bit_cast(words, value); } \
  INLINE dl_##T to_##T(words value) { return __builtin_bit_cast(dl_##T, value); }
DEFINE_NARROW_CASTS(i32) DEFINE_NARROW_CASTS(u32) DEFINE_NARROW_CASTS(f32)
DEFINE_WIDE_CASTS(i64) DEFINE_WIDE_CASTS(u64) DEFINE_WIDE_CASTS(f64)

// The words made by `expression` with WORD as 0 and, for a wide type, as 1. A macro, because
// cross-lane intrinsics take literal operands.
#define PER_WORD(wide, expression)    \
  ({                                  \
    words result_ = 0;                \
    {                                 \
      enum { WORD = 0 };              \
      result_[WORD] = (expression);   \
    }                                 \
    if (wide) {                       \
      enum { WORD = 1 };              \
      result_[WORD] = (expression);   \
    }                                 \
    result_;                          \
  })

#endif
