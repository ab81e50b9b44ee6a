// Applies one math function to each element, in place.
#include <devlibs/math.h>

#include "kernel.h"

#define APPLY(name)                     \
  KERNEL apply_##name(GLOBAL float *x) { \
    x += dl_global_id(0);               \
    *x = dl_##name##_f32(*x);           \
  }

APPLY(sqrt) APPLY(rsqrt) APPLY(exp) APPLY(exp2) APPLY(log) APPLY(log2)
APPLY(sin) APPLY(cos) APPLY(tanh)
