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

// The reference as a cubic through four points of the block. Returns whether that agrees with it to
// 36 bits at three more, as it does for most blocks. A constant, infinite or NaN block agrees too.
static int interpolate(function64 *reference, const float *x, double *exact) {
  enum { STEP = (BLOCK - 1) / 3, POINTS = 7 };
  static const int places[POINTS] = {0, STEP, 2 * STEP, 3 * STEP, STEP / 2, BLOCK / 2,
                                     BLOCK - STEP / 2};
  double wide[POINTS], y[POINTS], least = INFINITY;
  for (int n = 0; n < POINTS; n++) wide[n] = x[places[n]];
  reference(POINTS, y, wide);
  for (int n = 0; n < POINTS; n++) least = fmin(least, y[n] * copysign(1, y[0]));
  double first = isfinite(y[0]) ? y[1] - y[0] : 0, second = 0, third = 0;
  if (isfinite(y[0])) second = y[2] - y[1] - first, third = y[3] - y[0] - 3 * (y[2] - y[1]);
  for (int n = 0; n < BLOCK; n++) {
    double t = n * (1.0 / STEP);
    exact[n] = y[0] + t * (first + (t - 1) * (second / 2 + (t - 2) * (third / 6)));
  }
  for (int n = 1; n < POINTS; n++) {
    double found = exact[places[n]];
    if (!(fabs(found - y[n]) <= least * 0x1p-36 || found == y[n] || (isnan(found) && isnan(y[n]))))
      return 0;
  }
  return 1;
}

static void evaluate(function64 *reference, const float *x, double *exact) {
  _Alignas(64) double wide[BLOCK];
  for (int n = 0; n < BLOCK; n++) wide[n] = x[n];
  reference(BLOCK, exact, wide);
}

static void find_ulps(double *exact, double floor, double *per_ulp) {
  for (int n = 0; n < BLOCK; n++) {
    exact[n] = capped(exact[n]);
    double size = fabs(exact[n]) > floor ? fabs(exact[n]) : floor;
    uint64_t exponent = __builtin_bit_cast(uint64_t, size < 0x1p127 ? size : 0x1p127) >> 52;
    per_ulp[n] = __builtin_bit_cast(double, (2 * 1023 + 23 - exponent) << 52);
  }
}

// `floors` has the least size that an ulp is taken of, for each sign and exponent. `worst` holds an
// error and its argument for each of the `models`, and is updated.
void sweep(function64 *reference, int count, function32 **models, uint64_t start, uint64_t end,
           uint64_t stride, const double *floors, double (*worst)[2]) {
  _Alignas(64) float x[BLOCK], result[BLOCK];
  _Alignas(64) double exact[BLOCK], per_ulp[BLOCK];
  for (uint64_t first = start; first < end; first += BLOCK * stride) {
    for (uint32_t n = 0; n < BLOCK; n++) x[n] = __builtin_bit_cast(float, (uint32_t)first + n);
    if (!interpolate(reference, x, exact)) evaluate(reference, x, exact);
    find_ulps(exact, floors[first >> 23], per_ulp);
    for (int model = 0; model < count; model++) {
      models[model](BLOCK, result, x);
      double known = worst[model][0];
      int64_t is_worse = 0;
      for (int n = 0; n < BLOCK; n++)
        is_worse |= error_in_ulp(result[n], exact[n], per_ulp[n]) > known;
      if (!is_worse) continue;
      // An error is recorded only against the reference itself.
      evaluate(reference, x, exact);
      find_ulps(exact, floors[first >> 23], per_ulp);
      for (int n = 0; n < BLOCK; n++) {
        double error = error_in_ulp(result[n], exact[n], per_ulp[n]);
        if (error > worst[model][0]) worst[model][0] = error, worst[model][1] = x[n];
      }
    }
  }
}
