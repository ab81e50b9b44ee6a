// The operations that reductions and scans apply. For library sources, not kernels.
#ifndef DEVLIBS_INTERNAL_OPERATIONS_H
#define DEVLIBS_INTERNAL_OPERATIONS_H

#include "words.h"

typedef enum { REDUCE, SCAN, EXSCAN } fold_kind;

typedef struct {
  words (*combine)(words, words);
  words identity;
  _Bool wide;
  // Takes the second operand back out of a combination. Null unless that is exact.
  words (*remove)(words, words);
} operation;

#define DEFINE_BINARY(name, T, expression)      \
  INLINE words name(words left, words right) {  \
    dl_##T a = to_##T(left), b = to_##T(right); \
    return from_##T(expression);                \
  }

// Defines `operation_OP_T()`. The arithmetic is done as type `AS`.
#define DEFINE_OPERATION(OP, T, AS, expression, identity, remove)                  \
  DEFINE_BINARY(combine_##OP##_##T, AS, expression)                                \
  INLINE operation operation_##OP##_##T(void) {                                    \
    return (operation){combine_##OP##_##T, from_##AS(identity), IS_WIDE(T), remove}; \
  }

// Sums are taken as the unsigned type `U`, which wraps.
#define DEFINE_INTEGER_OPERATIONS(T, U, smallest, largest) \
  DEFINE_BINARY(subtract_##T, U, a - b)                    \
  DEFINE_OPERATION(add, T, U, a + b, 0, subtract_##T)      \
  DEFINE_OPERATION(min, T, T, a < b ? a : b, largest, 0)   \
  DEFINE_OPERATION(max, T, T, a > b ? a : b, smallest, 0)  \
  DEFINE_OPERATION(and, T, U, a & b, -1, 0)                \
  DEFINE_OPERATION(or, T, U, a | b, 0, 0)                  \
  DEFINE_OPERATION(xor, T, U, a ^ b, 0, combine_xor_##T)

#define DEFINE_FLOAT_OPERATIONS(T, minimum, maximum)              \
  DEFINE_OPERATION(add, T, T, a + b, 0, 0)                        \
  DEFINE_OPERATION(min, T, T, minimum(a, b), __builtin_inff(), 0) \
  DEFINE_OPERATION(max, T, T, maximum(a, b), -__builtin_inff(), 0)

DEFINE_INTEGER_OPERATIONS(i32, u32, -__INT32_MAX__ - 1, __INT32_MAX__)
DEFINE_INTEGER_OPERATIONS(u32, u32, 0, __UINT32_MAX__)
DEFINE_INTEGER_OPERATIONS(i64, u64, -__INT64_MAX__ - 1, __INT64_MAX__)
DEFINE_INTEGER_OPERATIONS(u64, u64, 0, __UINT64_MAX__)
DEFINE_FLOAT_OPERATIONS(f32, __builtin_fminf, __builtin_fmaxf)
DEFINE_FLOAT_OPERATIONS(f64, __builtin_fmin, __builtin_fmax)

#endif
