// The gamma function and its logarithm, both from ln |gamma(x)| as a pair.
//
// Below 4 that is (a - 1)(a - 2) times a table's value, which keeps the zeros at 1 and 2. From 4 on
// it is Stirling's series. Negative arguments use the reflection formula.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   tgamma_f32      0.777 at -0x1.11b39p+5
//   tgamma_f64      0.789 at -0x1.554e76947deaep+7
//   lgamma_f32      0.678 at -0x1.3f4b2ep+2
//   lgamma_f64      0.702 at -0x1.3f20c9f284d54p+2
#pragma once
#include "exp.h"
#include "log.h"
#include "table.h"

// ln gamma(shift + a), for a sum from 1 to 4.
INLINE pair tabled_log_gamma(real a, real shift) {
  piece place = piece_by_binade(a, shift, 1);
  real past_one = a - (1 - shift);
  pair zeros = pair_product(exactly(past_one), ordered_sum(-1, past_one));
  return pair_product(zeros, FROM_TABLE(lgamma_table, place));
}

// (a - 1/2)(ln a - 1) + a constant + a series in 1/a. No step overflows unless the result does.
INLINE pair stirling(real a, pair log) {
  real inverse = reciprocal(smaller(a, 0x1p64f));
  real series = fused(inverse, POLYNOMIAL(inverse * inverse, STIRLING_COEFFICIENTS), STIRLING_LOW);
  pair bulk = pair_product(ordered_sum(a, -0.5f), (pair){log.high - 1, log.low});
  return ordered_pair_sum(bulk, (pair){STIRLING_HIGH, series});
}

// |sin(pi a)| / pi, normalised.
INLINE pair sinpi_over_pi(real a) {
  real distance = magnitude(a - nearest_even(a));
  pair square = exact_product(distance, distance);
  real bend =
      fused(square.high, POLYNOMIAL(square.high, SINC_COEFFICIENTS), -PI_SQUARED_OVER_6_LOW);
  pair fall = pair_product(square, ordered_sum(-PI_SQUARED_OVER_6_HIGH, bend));
  return pair_product(exactly(distance), ordered_pair_sum(exactly(1), fall));
}

// For a finite `x` that is not a pole. The result is not normalised.
INLINE pair log_gamma(real x) {
  real a = magnitude(x), shift = a < 1;
  pair log = precise_log(a);
  pair result = a < STIRLING_START ? tabled_log_gamma(a, shift) : stirling(a, log);
  // gamma(a) = gamma(a + 1) / a, and gamma(-a) = -pi / (sin(pi a) gamma(a + 1)).
  real logs = (real)(x < 0) - shift;
  result = pair_sum(result, (pair){logs * log.high, logs * log.low});
  return x < 0 ? negated(pair_sum(result, log_of_pair(sinpi_over_pi(a), 0))) : result;
}

INLINE _Bool is_pole(real x) { return x <= 0 && is_whole(x); }

INLINE _Bool has_negative_gamma(real x) {
  return has_sign_bit(x) && (x == 0 || !is_whole(0.5f * BUILTIN(floor)(x)));
}

INLINE real lgamma_of(real x) {
  return unless_special(is_pole(x) || is_infinite(x), INFINITY,
                        rounded_or_overflowed(log_gamma(x)));
}

real EXPORT(lgamma)(real x) { return lgamma_of(x); }

TAKES_POINTERS
real EXPORT(lgamma_r)(real x, int *sign) {
  *sign = has_negative_gamma(x) ? -1 : 1;
  return lgamma_of(x);
}

real EXPORT(tgamma)(real x) {
  // Beyond this limit the result is 0 or infinity. The limit itself is no pole.
  real size = exp_of_pair(normalised(log_gamma(limited(x, 200.5f))));
  return negated_if(has_negative_gamma(x),
                    unless_special(is_pole(x), x == 0 ? INFINITY : NAN, size));
}
