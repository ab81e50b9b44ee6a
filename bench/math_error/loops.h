// Vectorised loops over the library's functions.
//
// Gathering from tables is slow on a CPU, and neighbouring floats nearly always use the same rows.
// So a loop first runs one argument while `remembering`, then runs them all with those rows, and
// starts again, one at a time, if any wanted another.
#pragma once
// The header declares the functions `const`, which here they are not.
#define DEVLIBS_MATH_H
#include <table.h>

static _Bool remembering;
static int wanted_another_row;

#undef FROM_TABLE
#define FROM_TABLE(table, place)                                                  \
  ({                                                                              \
    static real row[LENGTH(table[0])];                                            \
    static unsigned index;                                                        \
    unsigned wanted = ROW_INDEX(table, place);                                    \
    if (remembering) __builtin_memcpy(row, table[index = wanted], sizeof row);    \
    wanted_another_row |= wanted != index;                                        \
    from_row(row, LENGTH(row), (place).distance);                                 \
  })

// Defines apply_NAME for a function of one argument. Interleaving hides the polynomials' latency.
#define DEFINE_LOOP(name)                                                                        \
  __attribute__((noinline)) static real remember_##name(real x) {                                \
    remembering = 1;                                                                             \
    return EXPORT(name)(x);                                                                      \
  }                                                                                              \
  __attribute__((flatten, sysv_abi)) void apply_##name(long count, real *out, const real *x) {   \
    int is_wrong = 0;                                                                            \
    remember_##name(x[0]);                                                                       \
    remembering = 0;                                                                             \
    _Pragma("clang loop vectorize(assume_safety) interleave_count(4)")                           \
    for (long n = 0; n < count; n++) {                                                           \
      wanted_another_row = 0;                                                                    \
      out[n] = EXPORT(name)(x[n]);                                                               \
      is_wrong |= wanted_another_row;                                                            \
    }                                                                                            \
    for (long n = 0; is_wrong && n < count; n++) out[n] = remember_##name(x[n]);                 \
  }
