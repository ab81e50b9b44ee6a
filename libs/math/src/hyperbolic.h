// Hyperbolic functions.
//
// With x = n ln 2 + r, sinh and cosh are sums of the even and odd parts of e^r, weighted by
// 1 + 2^-2n and 1 - 2^-2n, and need no division. tanh is m / (m + 2), where m = e^2x - 1.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   sinh_f32        0.934 at 0x1.fe38bcp+2
//   sinh_f64        0.874 at 0x1.638fbcf99ab08p-2
//   cosh_f32        0.747 at 0x1.156b76p+3
//   cosh_f64        0.903 at -0x1.25ebb187ed6f3p+4
//   tanh_f32        1.000 at 0x1.154246p+3
//   tanh_f64        1.000 at -0x1.2b70cdcfe036p+4
#pragma once
#include "exp.h"

// (e^x + sign * e^-x) / 2, for x >= 0.
INLINE real half_sum_of_exponentials(real x, real sign) {
  exponent_split split = split_exponent(exactly(limited(x, EXP_LIMIT)));
  real rest = rounded(split.rest), square = rest * rest;
  real even = square * POLYNOMIAL(square, COSH_COEFFICIENTS);
  real odd = fused(rest * square, POLYNOMIAL(square, SINH_COEFFICIENTS), split.rest.low);
  real lesser = scaled(sign, -2 * split.doublings), odd_weight = 1 - lesser;
  pair even_weight = ordered_sum(1, lesser);
  pair head = ordered_fused(odd_weight, split.rest.high, even_weight.high);
  real tail = fused(even_weight.high, even, fused(odd_weight, odd, head.low + even_weight.low));
  return scaled(head.high + tail, split.doublings - 1);
}

real EXPORT(sinh)(real x) { return with_sign_of(half_sum_of_exponentials(magnitude(x), -1), x); }
real EXPORT(cosh)(real x) { return half_sum_of_exponentials(magnitude(x), 1); }

// 1 / x to 18 bits, from plain arithmetic, so that tanh has the same bits on every target. Negating
// the exponent and the fraction together gives the first three.
INLINE real portable_reciprocal(real x) {
  real estimate = from_bits(2 * to_bits(1) - to_bits(x)), shortfall = fused(-x, estimate, 1);
  estimate = fused(fused(shortfall, shortfall, shortfall), estimate, estimate);
  return fused(fused(-x, estimate, 1), estimate, estimate);
}

real EXPORT(tanh)(real x) {
  // From this limit on the result is 1.
  exponential power = split_expm1(2 * limited(magnitude(x), BY_TYPE(10, 20)));
  pair above = normalised(power.fraction);
  pair below = ordered_pair_sum(exactly(scaled(2, -power.doublings)), above);
  real inverse = IS_F32 && !UNSAFE_MATH ? portable_reciprocal(below.high) : reciprocal(below.high);
  return with_sign_of(rounded(quotient_by(above, below, inverse)), x);
}
