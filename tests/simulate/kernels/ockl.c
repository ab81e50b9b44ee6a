// Every reduction and scan of ROCm's ockl: a kernel for each type, with a row for each result.
#include "../prelude.h"

typedef int i32;
typedef long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

u64 __ockl_get_global_id(u32);
u64 __ockl_get_global_size(u32);

#define CALL(OP, T)                                                      \
  T __ockl_wfred_##OP##_##T(T), __ockl_wfscan_##OP##_##T(T, _Bool);      \
  *row = __ockl_wfred_##OP##_##T(value), row += count;                   \
  *row = __ockl_wfscan_##OP##_##T(value, /*inclusive=*/1), row += count; \
  *row = __ockl_wfscan_##OP##_##T(value, /*inclusive=*/0), row += count;

#define ARITHMETIC(T) CALL(add, T) CALL(min, T) CALL(max, T)
#define ALL(T) ARITHMETIC(T) CALL(and, T) CALL(or, T) CALL(xor, T)

#define FOLDS(OPERATIONS, T)                                            \
  KERNEL folds_##T(T *out, const T *values) {                           \
    u64 i = __ockl_get_global_id(0), count = __ockl_get_global_size(0); \
    T value = values[i], *row = out + i;                                \
    OPERATIONS(T)                                                       \
  }

FOLDS(ALL, i32)
FOLDS(ALL, u32)
FOLDS(ALL, i64)
FOLDS(ALL, u64)
FOLDS(ARITHMETIC, f16)
FOLDS(ARITHMETIC, f32)
FOLDS(ARITHMETIC, f64)
