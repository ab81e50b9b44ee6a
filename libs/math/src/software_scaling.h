// Splitting off and applying powers of two, for hardware that has no instructions for it.
#pragma once
#include "real.h"

#define EXPONENT_FIELD to_bits(INFINITY)

INLINE real power_of_two(int exponent) {
  return from_bits((real_bits)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

INLINE int denormal_shift(real x) {
  return !FLUSH_DENORMALS && magnitude(x) < SMALLEST_NORMAL ? 64 : 0;
}

INLINE _Bool has_exponent(real x) { return x != 0 && is_finite(x); }

// x = significand * 2^exponent, where the significand's size is from 1/2 up to 1. Zero, infinity
// and NaN are their own significands, with the exponent 0.
INLINE real significand_of(real x) {
  real_bits bits = to_bits(x * power_of_two(denormal_shift(x)));
  real significand = from_bits((bits & ~EXPONENT_FIELD) | to_bits(0.5f));
  return has_exponent(x) ? significand : x;
}

INLINE int exponent_of(real x) {
  real_bits field = to_bits(x * power_of_two(denormal_shift(x))) & EXPONENT_FIELD;
  int exponent = (int)(field >> FRACTION_BITS) - (EXPONENT_BIAS - 1) - denormal_shift(x);
  return has_exponent(x) ? exponent : 0;
}

// x * 2^exponent. It rounds once wherever x * 2^(exponent / 2) is normal.
INLINE real scaled(real x, int exponent) {
  const int limit = 2 * (EXPONENT_BIAS - 1);
  exponent = __builtin_elementwise_max(-limit, __builtin_elementwise_min(exponent, limit));
  int half = exponent >> 1;
  return x * power_of_two(half) * power_of_two(exponent - half);
}

// The same, correctly rounded for any arguments.
INLINE real scaled_by_any(real x, int exponent) {
  return scaled(significand_of(x), __builtin_elementwise_add_sat(exponent_of(x), exponent));
}
