// Exponentials: a power of two times a polynomial in what is left of the argument.
//
// The argument is first limited to where the result is already 0 or infinity. On AMD, exp10 and the
// short forms in f32 use the hardware's exp2 in place of the polynomial. NVIDIA's has 2 ulp of
// error, which leaves no room for anything but short_exp2.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   exp_f32         0.891 at -0x1.765026p+2
//   exp_f64         0.888 at -0x1.99fef174937b5p+3
//   exp2_f32        0.878 at -0x1.f9fc6ap+6
//   exp2_f64        0.894 at -0x1.ff3dbd121e5d8p+9
//   exp10_f32       1.363 at -0x1.188f5ap+5
//   exp10_f64       0.812 at -0x1.33cb6c7ce3e0dp+8
//   expm1_f32       1.047 at 0x1.1145a4p+4
//   expm1_f64       1.151 at 0x1.28cfbc1bb6c0ep+5
//   short_exp_f32   1.334 at 0x1.21bc4cp+6
//   short_exp2_f32  2.000 at -0x1.715478p-54
#pragma once
#include "native.h"

#define EXP_LIMIT BY_TYPE(112, 768)

// The argument is doublings * ln 2 + rest. The rest's high part is exact.
typedef struct {
  int doublings;
  pair rest;
} exponent_split;

INLINE exponent_split split_exponent(pair x) {
  whole_number n = nearest_whole(x.high, LOG2E_HIGH);
  return (exponent_split){n.integer,
                          {fused(n.value, -LN2_HIGH, x.high), fused(n.value, -LN2_LOW, x.low)}};
}

// e^x = fraction * 2^doublings. The fraction is not normalised.
typedef struct {
  int doublings;
  pair fraction;
} exponential;

// `x` is normalised, and not far beyond the limit.
INLINE exponential moderate_exponential(pair x) {
  exponent_split split = split_exponent(x);
  real rest = rounded(split.rest);
  real tail = fused(rest * rest, POLYNOMIAL(rest, EXP_COEFFICIENTS), split.rest.low);
  return (exponential){split.doublings, plus_low(ordered_sum(1, split.rest.high), tail)};
}

INLINE real exp_of_pair(pair x) {
  real low = magnitude(x.high) < EXP_LIMIT ? x.low : 0;
  exponential power = moderate_exponential((pair){limited(x.high, EXP_LIMIT), low});
  return scaled(rounded(power.fraction), power.doublings);
}

// e^x - 1, for x from -40 to the limit. Taking 2^-doublings off the first term avoids cancelling.
INLINE exponential split_expm1(real x) {
  exponent_split split = split_exponent(exactly(x));
  real rest = rounded(split.rest);
  real tail = fused(rest * rest, POLYNOMIAL(rest, EXPM1_COEFFICIENTS), split.rest.low);
  real first = 1 - scaled(1, -split.doublings);
  return (exponential){split.doublings, plus_low(ordered_sum(first, split.rest.high), tail)};
}

INLINE real polynomial_exp(real x) {
  x = limited(x, EXP_LIMIT);
  whole_number n = nearest_whole(x, LOG2E_HIGH);
  real rest = fused(n.value, -LN2_LOW, fused(n.value, -LN2_HIGH, x));
  return scaled(POLYNOMIAL(rest, 1, 1, EXP_COEFFICIENTS), n.integer);
}

INLINE real moderate_exp2(real x) {
  whole_number n = nearest_whole(x, 1);
  return scaled(POLYNOMIAL(x - n.value, 1, EXP2_COEFFICIENTS), n.integer);
}

INLINE real polynomial_exp10(real x) {
  x = limited(x, BY_TYPE(48, 328));
  whole_number n = nearest_whole(x, LOG2_10_HIGH);
  real high = fused(n.value, -LOG10_2_HIGH, x);
  // The rest, as a power of e.
  real low = fused(n.value, -LOG10_2_LOW * LN10_HIGH, high * LN10_LOW);
  real rest = fused(high, LN10_HIGH, low);
  real tail = fused(rest * rest, POLYNOMIAL(rest, EXP_COEFFICIENTS), low);
  return scaled(rounded(plus_low(ordered_fused(high, LN10_HIGH, 1), tail)), n.integer);
}

// 2^(x * factor) in f32. Beyond the limits on n the rest is large, and exp2 gives 0 or infinity.
INLINE real exp_by_hardware(real x, pair factor) {
  real n = smaller(larger(nearest_even(x * factor.high), -192), 192);
  return scaled(hardware_exp2(fused(x, factor.low, fused(x, factor.high, -n))), n);
}

real EXPORT(exp)(real x) {
  IF_UNSAFE_RETURN_NATIVE(exp, x);
  return polynomial_exp(x);
}

real EXPORT(exp2)(real x) {
  IF_UNSAFE_RETURN_NATIVE(exp2, x);
  return moderate_exp2(limited(x, BY_TYPE(160, 1088)));
}

real EXPORT(exp10)(real x) {
  IF_UNSAFE_RETURN_NATIVE(exp10, x);
  if (IS_F32 && HAS_ACCURATE_APPROXIMATIONS) return exp_by_hardware(x, CONSTANT_PAIR(LOG2_10));
  return polynomial_exp10(x);
}

real EXPORT(expm1)(real x) {
  real least = -40;
  exponential power = split_expm1(x < least ? least : x > EXP_LIMIT ? EXP_LIMIT : x);
  return with_sign_of(scaled(rounded(power.fraction), power.doublings), x);
}

#if REAL_BITS == 32
float dl_short_exp_f32(float x) {
  if (UNSAFE_MATH || !HAS_ACCURATE_APPROXIMATIONS) return dl_exp_f32(x);
  return exp_by_hardware(x, CONSTANT_PAIR(LOG2E));
}

float dl_short_exp2_f32(float x) { return native_exp2(x); }
#endif
