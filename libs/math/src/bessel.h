// Bessel functions of the first and second kinds, of orders 0 and 1.
//
// Below 16, J comes from a table, and Y is 2/pi (ln(x/4) J(x) - order/x) plus another table's
// value. The 4 keeps the logarithm small where those terms cancel. From 16 on, each function is a
// slowly changing modulus times the sine of x plus a slowly changing phase.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   j0_f32          0.962 at 0x1.42315ep+102
//   j0_f64          1.065 at 0x1.5fd0b558a1e3dp+4
//   j1_f32          1.323 at 0x1.067c7ap+4
//   j1_f64          1.355 at -0x1.3b1749e8e092dp+4
//   y0_f32          1.422 at 0x1.a7f61cp+3
//   y0_f64          1.687 at 0x1.a80bce9a2e1bdp+3
//   y1_f32          1.457 at 0x1.d841e8p+3
//   y1_f64          1.707 at 0x1.d820fa35e3677p+3
#pragma once
#include "angle.h"
#include "log.h"
#include "table.h"

// J, or with `second_kind` Y, for x of at least BESSEL_TABLE_END.
INLINE real far_bessel(int order, _Bool second_kind, real x) {
  real inverse = reciprocal(smaller(x, 0x1p100f)), square = inverse * inverse;
  real swell = square * (order ? POLYNOMIAL(square, MODULUS1_COEFFICIENTS)
                               : POLYNOMIAL(square, MODULUS0_COEFFICIENTS));
  real phase = inverse * (order ? POLYNOMIAL(square, PHASE1_COEFFICIENTS)
                                : POLYNOMIAL(square, PHASE0_COEFFICIENTS));
  // Y0 is the sine of x - pi/4 + phase. That eighth of a turn goes towards a smaller rest.
  angle reduced = reduce_radians(x);
  _Bool backward = reduced.rest.high + phase > 0;
  real eighth = backward ? -0.5f : 0.5f;
  pair rest = ordered_pair_sum((pair){eighth * HALF_PI_HIGH, fused(eighth, HALF_PI_LOW, phase)},
                               reduced.rest);
  rest = exact_sum(rest.high, rest.low);
  unsigned quarters = reduced.quarters + backward - order - second_kind;
  pair wave = either(quarters & 1, cosine_of_rest(rest), sine_of_rest(rest));
  pair modulus = pair_product(normalised(pair_rsqrt(exactly(x))), CONSTANT_PAIR(SQRT_TWO_OVER_PI));
  modulus = ordered_sum(modulus.high, fused(modulus.high, swell, modulus.low));
  real result = times_sign_of(rounded_product(modulus, wave), from_top_word(quarters << 30));
  return is_infinite(x) ? 0 : result;
}

INLINE pair near_first_kind(int order, real x) {
  piece place = piece_by_half(x);
  return order ? FROM_TABLE(j1_table, place) : FROM_TABLE(j0_table, place);
}

INLINE real first_kind(int order, real x) {
  return x >= BESSEL_TABLE_END ? far_bessel(order, 0, x) : rounded(near_first_kind(order, x));
}

INLINE real second_kind(int order, real x) {
  if (x >= BESSEL_TABLE_END) return far_bessel(order, 1, x);
  piece place = piece_by_half(x);
  pair log = pair_product(normalised(log_of_pair(exactly(x), -2)), CONSTANT_PAIR(TWO_OVER_PI));
  pair sum = pair_sum(pair_product(log, near_first_kind(order, x)),
                      order ? FROM_TABLE(y1_table, place) : FROM_TABLE(y0_table, place));
  if (order) {
    // The pole is added before it is scaled, so that it overflows only where the result does.
    int doublings = exponent_of(x);
    pair pole = pair_quotient(negated(CONSTANT_PAIR(TWO_OVER_PI)), exactly(significand_of(x)));
    sum = pair_sum(pole, (pair){scaled(sum.high, doublings), scaled(sum.low, doublings)});
    return or_special_log(x, scaled(rounded(sum), -doublings));
  }
  return or_special_log(x, rounded(sum));
}

real EXPORT(j0)(real x) { return first_kind(0, magnitude(x)); }
real EXPORT(j1)(real x) { return times_sign_of(first_kind(1, magnitude(x)), x); }
real EXPORT(y0)(real x) { return second_kind(0, x); }
real EXPORT(y1)(real x) { return second_kind(1, x); }
