// ocml's functions whose arguments differ from the math library's. names.c has the rest.
#include <devlibs/math.h>

#include "types.h"

// True is every bit set, as in OpenCL's vectors.
short2 __ocml_isnan_2f16(half2 x) { return -(short2){dl_isnan_f16(x[0]), dl_isnan_f16(x[1])}; }
short2 __ocml_isinf_2f16(half2 x) { return -(short2){dl_isinf_f16(x[0]), dl_isinf_f16(x[1])}; }

// x 2^y for a whole `y`. An infinite or NaN `y` acts as a factor of infinity, 0 or NaN.
#define DEFINE_SCALB(T, type)                                               \
  T __ocml_scalb_##type(T x, T y) {                                         \
    if (!dl_isfinite_##type(y)) return x * (y < 0 ? 0 : y);                 \
    return dl_ldexp_##type(x, dl_fmin_##type(dl_fmax_##type(y, -4096), 4096)); \
  }
DEFINE_SCALB(float, f32)
DEFINE_SCALB(double, f64)
