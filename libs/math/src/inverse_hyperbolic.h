// Inverse hyperbolic functions: their logarithmic formulas, worked in pairs.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   asinh_f32       0.577 at 0x1.6eb814p-2
//   asinh_f64       0.569 at -0x1.709cdd9d4d0cfp-2
//   acosh_f32       0.573 at 0x1.11b71ep+0
//   acosh_f64       0.573 at 0x1.0ff30bf77e7b3p+0
//   atanh_f32       0.575 at 0x1.757a8ep-3
//   atanh_f64       0.559 at -0x1.73fe4bf4fac78p-3
#pragma once
#include "log.h"

// Near zero, where the 1 in the formulas would swamp `x`, two terms of the series are enough.
INLINE real or_series(real size, real cubic, real value) {
  return size < BY_TYPE(0x1p-8f, 0x1p-15f) ? fused(size * size, size * cubic, size) : value;
}

// How often to halve `x` to bring it below 2^30, where its square is finite and yet far above 1.
INLINE int excess_doublings(real x) { return __builtin_elementwise_max(exponent_of(x) - 30, 0); }

real EXPORT(asinh)(real x) {
  int doublings = excess_doublings(x);
  real size = scaled(magnitude(x), -doublings);
  pair sum = ordered_pair_sum(pair_root(ordered_fused(size, size, 1)), exactly(size));
  real result = or_series(size, -THIRD / 2, rounded(log_of_pair(sum, doublings)));
  return with_sign_of(is_infinite(x) ? x : result, x);
}

real EXPORT(acosh)(real x) {
  int doublings = excess_doublings(x);
  real size = scaled(x, -doublings);
  pair square = exact_product(size, size);
  pair sum = ordered_pair_sum(exactly(size), pair_root(ordered_sum(square.high - 1, square.low)));
  real result = unless_special(is_infinite(x), x, rounded(log_of_pair(sum, doublings)));
  return unless_special(x < 1, NAN, result);
}

real EXPORT(atanh)(real x) {
  real size = magnitude(x);
  pair below = ordered_sum(1, -size);
  real twice = rounded(log_of_pair(pair_quotient(ordered_sum(1, size), below), 0));
  real result = unless_special(size >= 1, size == 1 ? INFINITY : NAN, 0.5f * twice);
  return with_sign_of(or_series(size, THIRD, result), x);
}
