// The CPU's stand-in for the math library's hardware layer.
//
// Each approximation errs as far as its documentation allows: DIRECTION is 1 for away from zero, -1
// for towards it, and 0 for the nearest result. Where the vendors differ, the larger error is used,
// but for those that the library relies on when HAS_ACCURATE_APPROXIMATIONS is 1.
#pragma once
#include <software_scaling.h>

#define ESTIMATES_TAKE_DENORMALS 0
#define TAKES_POINTERS
// An inner loop would stop the compiler from vectorising. The arithmetic is the same without it.
#define TERMS_AT_ONCE 99

const __attribute__((address_space(4))) _Bool __oclc_finite_only_opt = 0,
                                              __oclc_unsafe_math_opt = 0, __oclc_daz_opt = 0,
                                              __oclc_correctly_rounded_sqrt32 = 1;

#define DOUBLE(bits) __builtin_bit_cast(double, (u64)(bits))
#define BITS(x) __builtin_bit_cast(u64, (double)(x))

// The float that is furthest from `exact` and yet less than `ulps` from it, flushed if denormal.
INLINE float off_by(int ulps, double exact) {
  double size = __builtin_fabs(exact);
  // In the double's bits, just under half a float's ulp less than `ulps`.
  i64 shift = DIRECTION * (((2 * (i64)ulps - 1) << 28) - 1);
  double moved = DOUBLE(BITS(exact) + shift);
  // Across a power of two the floats are spaced differently, so there it stops at one ulp.
  if (ulps > 1 && (BITS(exact) + 2 * shift) >> 52 != BITS(exact) >> 52)
    moved = DOUBLE(BITS(exact) + DIRECTION * ((1 << 28) - 1));
  return size < __FLT_MIN__ ? exact * 0 : size <= __FLT_MAX__ ? moved : exact;
}

INLINE real flushed(real x) { return magnitude(x) < SMALLEST_NORMAL ? x * 0 : x; }
INLINE double roughly(double exact) { return flushed(exact * (1 + DIRECTION * 0x1p-19)); }

// The C library's exp2 and log2 would stop the compiler from vectorising. These are plain series.
INLINE double series_exp2(double x) {
  x = x > 200 ? 200 : x < -200 ? -200 : x;
  double shifted = x + 0x1.8p52, rest = (x - (shifted - 0x1.8p52)) * 0.6931471805599453, sum = 1;
#pragma unroll
  for (int n = 11; n; n--) sum = __builtin_fma(sum, rest * (1.0 / n), 1);
  return sum * DOUBLE((BITS(shifted) + 1023) << 52);
}

INLINE double series_log2(double x) {
  i64 exponent = (i64)(BITS(x) - BITS(0.7071067811865476)) >> 52;
  double near_one = DOUBLE(BITS(x) - ((u64)exponent << 52)), s = (near_one - 1) / (near_one + 1);
  double sum = 0;
#pragma unroll
  for (int n = 17; n > 0; n -= 2) sum = __builtin_fma(sum, s * s, 1.0 / n);
  double value = __builtin_fma(s * sum, 2 / 0.6931471805599453, (int)exponent);
  return x == 0 ? -INFINITY : x < 0 ? NAN : x < INFINITY ? value : x;
}

#define DOCUMENTED_ULPS (HAS_ACCURATE_APPROXIMATIONS ? 1 : 2)

INLINE real estimate_reciprocal(real x) {
  return BY_TYPE(off_by(1, 1.0 / flushed(x)), roughly(1 / flushed(x)));
}

INLINE real estimate_rsqrt(real x) {
  double exact = 1 / __builtin_sqrt(flushed(x));
  return BY_TYPE(off_by(DOCUMENTED_ULPS, exact), roughly(exact));
}

INLINE float hardware_exp2(float x) { return off_by(DOCUMENTED_ULPS, series_exp2(x)); }

INLINE float hardware_log2(float x) {
  double exact = series_log2(flushed(x));
  _Bool absolute = !HAS_ACCURATE_APPROXIMATIONS && x > 0.5f && x < 2;
  return absolute ? exact + DIRECTION * 0x1p-22 : off_by(DOCUMENTED_ULPS, exact);
}

// Only the link-time options reach these.
#define hardware_sqrt __builtin_sqrtf
#define hardware_sin __builtin_sinf
#define hardware_cos __builtin_cosf
