// Logarithms: the exponent, plus the logarithm of a significand between sqrt(1/2) and sqrt(2).
//
// With the significand as 1 + f, that is 2 atanh(u/2), an odd series in u = f / (1 + f/2). In f32,
// log and log2 use a longer polynomial in f instead, so as to need no approximate reciprocal. On
// AMD, log10 and the short forms in f32 use the hardware's log2.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   log_f32         0.887 at 0x1.69919p-1
//   log_f64         0.562 at 0x1.6dbec8dee41f5p+0
//   log2_f32        1.081 at 0x1.67c61p+0
//   log2_f64        0.586 at 0x1.66e4239f84319p+0
//   log10_f32       1.704 at 0x1.c13ad4p+68
//   log10_f64       0.570 at 0x1.543413196f9bdp+0
//   log1p_f32       0.590 at 0x1.aa8c36p-2
//   log1p_f64       0.569 at 0x1.afafc5a0b2fa5p-2
//   short_log_f32   1.886 at 0x1.fe5fbcp-20
//   short_log2_f32  1.081 at 0x1.67c61p+0
#pragma once
#include "native.h"

// x = 2^exponent * (1 + offset).
typedef struct {
  int exponent;
  pair offset;
} significand_split;

INLINE significand_split split_significand(pair x) {
  real significand = significand_of(x.high);
  _Bool doubled = significand < SQRT_HALF;
  int exponent = exponent_of(x.high) - doubled;
  real offset = fused(significand, doubled ? 2 : 1, -1);
  if (is_known_zero(x.low)) return (significand_split){exponent, exactly(offset)};
  return (significand_split){exponent, ordered_sum(offset, scaled(x.low, -exponent))};
}

// u, from f.
INLINE pair log_series_argument(pair offset) {
  real half = 0.5f * offset.high, inverse = reciprocal(1 + half);
  real u = high_product(offset.high, inverse);
  real left = plus_low_product(fused(-u, half, offset.high - u), inverse, offset.low);
  return (pair){u, left * inverse};
}

// ln(1 + offset), not normalised.
INLINE pair log_near_one(pair offset) {
  pair u = log_series_argument(offset);
  real square = u.high * u.high;
  return (pair){u.high, fused(u.high * square, POLYNOMIAL(square, LOG_COEFFICIENTS), u.low)};
}

// exponent * unit + rest, where the unit's high part is short.
INLINE pair plus_exponent(int exponent, pair unit, pair rest) {
  real count = exponent;
  return plus_low(ordered_sum(count * unit.high, rest.high),
                  plus_low_product(rest.low, count, unit.low));
}

// ln(x * 2^doublings), for a positive and finite `x`. It is good to a small fraction of an ulp.
INLINE pair log_of_pair(pair x, int doublings) {
  significand_split split = split_significand(x);
  return plus_exponent(split.exponent + doublings, CONSTANT_PAIR(LN2), log_near_one(split.offset));
}

// ln(x), normalised and good to 10 or more extra bits: enough for any multiple that exp can take.
INLINE pair precise_log(real x) {
  significand_split split = split_significand(exactly(x));
  pair u = log_series_argument(split.offset);
  pair square = plus_low(exact_product(u.high, u.high), 2 * u.high * u.low);
  real z = rounded(square);
  pair factor =
      ordered_sum(TWELFTH_HIGH, fused(z, POLYNOMIAL(z, PRECISE_LOG_COEFFICIENTS), TWELFTH_LOW));
  pair series = ordered_pair_sum(u, pair_product(pair_product(square, u), factor));
  return normalised(plus_exponent(split.exponent, CONSTANT_PAIR(LN2), series));
}

INLINE _Bool has_finite_log(real x) {
  return FINITE_ONLY || __builtin_isfpclass(significand_of(x), __FPCLASS_POSNORMAL);
}

// The logarithm of zero, infinity, NaN or a negative number. The hardware knows all four.
INLINE real special_log(real x) { return hardware_log2(significand_of(x)); }

INLINE real or_special_log(real x, real value) {
  return has_finite_log(x) ? value : special_log(x);
}

// `unit` is the logarithm of 2 to the base, and `factor` that of e.
INLINE real log_to_base(real x, pair unit, pair factor) {
  significand_split split = split_significand(exactly(x));
  pair rest = pair_product(log_near_one(split.offset), factor);
  return or_special_log(x, rounded(plus_exponent(split.exponent, unit, rest)));
}

#if REAL_BITS == 32
// ln(1 + offset) - offset.
INLINE float log_tail(float offset) {
  return offset * offset * POLYNOMIAL(offset, LOG1P_COEFFICIENTS);
}

float dl_log_f32(float x) {
  if (UNSAFE_MATH) return native_log(x);
  significand_split split = split_significand(exactly(x));
  float offset = split.offset.high, count = split.exponent;
  float small = offset + fused(count, LN2_LOW, log_tail(offset));
  return or_special_log(x, fused(count, LN2_HIGH, small));
}

float dl_log2_f32(float x) {
  if (UNSAFE_MATH) return native_log2(x);
  significand_split split = split_significand(exactly(x));
  float offset = split.offset.high;
  float small = rounded_product((pair){offset, log_tail(offset)}, CONSTANT_PAIR(LOG2E));
  return or_special_log(x, split.exponent + small);
}

// The parts of `unit` are both positive, which keeps infinities.
INLINE float in_other_base(float log2, pair unit) { return rounded_product(exactly(log2), unit); }

float dl_log10_f32(float x) {
  if (UNSAFE_MATH) return native_log10(x);
  if (HAS_ACCURATE_APPROXIMATIONS) return in_other_base(native_log2(x), CONSTANT_PAIR(LOG10_2));
  return log_to_base(x, CONSTANT_PAIR(LOG10_2), CONSTANT_PAIR(LOG10E));
}

float dl_short_log_f32(float x) {
  if (UNSAFE_MATH || !HAS_ACCURATE_APPROXIMATIONS) return dl_log_f32(x);
  // The significand just above log2(e) gives a product that rounds up past a power of two, where
  // the ulp doubles: 2.2 ulp from a result just below. The one before it gives the power itself.
  unsigned bits = to_bits(native_log2(x));
  bits -= (bits - to_bits(LOG2E_HIGH)) % (1 << FRACTION_BITS) == 1;
  return in_other_base(from_bits(bits), CONSTANT_PAIR(LN2));
}

float dl_short_log2_f32(float x) {
  return HAS_ACCURATE_APPROXIMATIONS ? native_log2(x) : dl_log2_f32(x);
}
#else
double dl_log_f64(double x) { return or_special_log(x, rounded(log_of_pair(exactly(x), 0))); }
double dl_log2_f64(double x) { return log_to_base(x, exactly(1), CONSTANT_PAIR(LOG2E)); }
double dl_log10_f64(double x) {
  return log_to_base(x, CONSTANT_PAIR(LOG10_2), CONSTANT_PAIR(LOG10E));
}
#endif

real EXPORT(log1p)(real x) {
  pair sum = exact_sum(1, x);
  return with_sign_of(or_special_log(sum.high, rounded(log_of_pair(sum, 0))), x);
}

real EXPORT(logb)(real x) { return or_special_log(magnitude(x), exponent_of(x) - 1); }
