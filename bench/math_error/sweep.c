// Finds the largest error of an f32 function over a range of bit patterns, a block at a time.
#include <math.h>
#include <stdint.h>

#define BLOCK 1024

typedef void function32(long count, float *out, const float *x);
typedef void function64(long count, double *out, const double *x);

// Overflow counts as 2^128, which is one ulp beyond the largest float.
static inline double capped(double x) {
  return x > 0x1p128 ? 0x1p128 : x < -0x1p128 ? -0x1p128 : x;
}

static inline double error_in_ulp(float result, double exact, double per_ulp) {
  double error = fabs(capped(result) - exact) * per_ulp;
  return error == error ? error : (result == result || exact == exact) ? INFINITY : 0;
}

// `floors` has the least size that an ulp is taken of, for each sign and exponent. `worst` holds an
// error and its argument for each of the `models`, and is updated.
void sweep(function64 *reference, int count, function32 **models, uint64_t start, uint64_t end,
           uint64_t stride, const double *floors, double (*worst)[2]) {
  _Alignas(64) float x[BLOCK], result[BLOCK];
  _Alignas(64) double wide[BLOCK], exact[BLOCK], per_ulp[BLOCK];
  for (uint64_t first = start; first < end; first += BLOCK * stride) {
    for (uint32_t n = 0; n < BLOCK; n++)
      wide[n] = x[n] = __builtin_bit_cast(float, (uint32_t)first + n);
    reference(BLOCK, exact, wide);
    double floor = floors[first >> 23];
    for (int n = 0; n < BLOCK; n++) {
      exact[n] = capped(exact[n]);
      double size = fabs(exact[n]) > floor ? fabs(exact[n]) : floor;
      uint64_t exponent = __builtin_bit_cast(uint64_t, size < 0x1p127 ? size : 0x1p127) >> 52;
      per_ulp[n] = __builtin_bit_cast(double, (2 * 1023 + 23 - exponent) << 52);
    }
    for (int model = 0; model < count; model++) {
      models[model](BLOCK, result, x);
      double known = worst[model][0];
      int64_t is_worse = 0;
      for (int n = 0; n < BLOCK; n++)
        is_worse |= error_in_ulp(result[n], exact[n], per_ulp[n]) > known;
      for (int n = 0; is_worse && n < BLOCK; n++) {
        double error = error_in_ulp(result[n], exact[n], per_ulp[n]);
        if (error > worst[model][0]) worst[model][0] = error, worst[model][1] = x[n];
      }
    }
  }
}
