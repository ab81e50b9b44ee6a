// Each work-item tries a run of floats within one binade, and reports the one that errs most.
// It follows the prelude of bench/math_error/device.py.
#include <devlibs/math.h>
#include <devlibs/workgroup.h>

// Overflow counts as 2^128, which is one ulp beyond the largest float.
static double capped(double x) { return x > 0x1p128 ? 0x1p128 : x < -0x1p128 ? -0x1p128 : x; }

// In ulps of `exact` or of `floor`, whichever is larger, times a constant.
static double error_of(float result, double exact, double floor) {
  double size = __builtin_fmin(__builtin_fmax(__builtin_fabs(exact), floor), 0x1p127);
  double per_ulp = __builtin_bit_cast(double, (2046 - (__builtin_bit_cast(dl_u64, size) >> 52)) << 52);
  double error = __builtin_fabs(capped(result) - capped(exact)) * per_ulp;
  return error == error ? error : result == result || exact == exact ? __builtin_inf() : 0;
}

// `bits` holds the first float of each run, and gets its worst one. `results` gets the value there.
#define SWEEP(name, function, reference)                                              \
  KERNEL sweep_##name(GLOBAL dl_u32 *bits, GLOBAL float *results, GLOBAL double *floors, \
                      dl_u32 count) {                                                 \
    dl_u64 item = dl_global_id(0);                                                    \
    double worst = -1;                                                                \
    for (dl_u32 next = bits[item]; count--; next++) {                                 \
      float x = __builtin_bit_cast(float, next), result = function(x);                \
      double error = error_of(result, reference(x), floors[item]);                    \
      if (error > worst) worst = error, bits[item] = next, results[item] = result;    \
    }                                                                                 \
  }
