// The error function, its complements and the normal distribution.
//
// erf is an odd polynomial below 1, and 1 - erfc(1) 2^polynomial above. The others rest on
// 1 / erfcx(a) = 1 + sqrt(pi) a + s P(s - 1/2), where s = a / (a + pole) maps all of a >= 0 to
// [0, 1). The first two terms are most of the sum, which damps the polynomial's errors.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   erf_f32         0.991 at 0x1.ff23a4p-1
//   erf_f64         1.060 at 0x1.ffffff5528552p-1
//   erfc_f32        1.365 at 0x1.5464f2p+0
//   erfc_f64        1.169 at 0x1.2b20fdc3c14a2p-1
//   erfcx_f32       1.500 at 0x1.20e7ccp+23
//   erfcx_f64       1.500 at 0x1.20e630dcda84bp+52
//   normcdf_f32     1.429 at -0x1.5bfb8ap-1
//   normcdf_f64     1.159 at -0x1.1ee13dd40380fp+2
#pragma once
#include "exp.h"

real EXPORT(erf)(real x) {
  real size = magnitude(x);
  if (!(size >= 1)) return fused(x, POLYNOMIAL(x * x, ERF_COEFFICIENTS), x);
  // From this limit on the result is 1.
  real beyond = limited(size, BY_TYPE(4, 6)) - 1;
  real exponent = beyond * POLYNOMIAL(beyond, ERF_TAIL_COEFFICIENTS);
  real decay = BY_TYPE(hardware_exp2(exponent), moderate_exp2(exponent));
  return with_sign_of(fused(decay, -ERFC_OF_ONE, 1), x);
}

// 1 / erfcx(a), normalised, where sqrt(pi) a = slope * x and a / ERFCX_POLE = x / pole.
INLINE pair inverse_erfcx(real x, pair slope, real pole) {
  real s = x * reciprocal(x + pole);
  pair line = ordered_fused(x, slope.high, 1);
  real bend = fused(s, POLYNOMIAL(s - 0.5f, ERFCX_COEFFICIENTS), fused(x, slope.low, line.low));
  return ordered_sum(line.high, bend);
}

// 2^doublings e^(-rate x^2) erfcx(a), with `a` as above.
INLINE real gaussian_tail(real x, real rate, int doublings, pair slope, real pole) {
  exponential decay = moderate_exponential(exact_product(-rate * x, x));
  pair divisor = inverse_erfcx(x, slope, pole);
  return scaled(rounded_quotient(decay.fraction, divisor), decay.doublings + doublings);
}

real EXPORT(erfc)(real x) {
  real size = limited(magnitude(x), BY_TYPE(11, 28));
  real tail = gaussian_tail(size, 1, 0, CONSTANT_PAIR(SQRT_PI), ERFCX_POLE);
  return x < 0 ? 2 - tail : tail;
}

real EXPORT(normcdf)(real x) {
  real size = limited(magnitude(x), BY_TYPE(15, 39));
  real pole = ERFCX_POLE * rounded(CONSTANT_PAIR(SQRT2));
  real tail = gaussian_tail(size, 0.5f, -1, CONSTANT_PAIR(SQRT_HALF_PI), pole);
  return x > 0 ? 1 - tail : tail;
}

real EXPORT(erfcx)(real x) {
  // Far out the result is inversely proportional to x. Scaling there keeps reciprocals normal.
  int doublings = __builtin_elementwise_max(exponent_of(x) - 64, 0);
  pair divisor =
      inverse_erfcx(scaled(magnitude(x), -doublings), CONSTANT_PAIR(SQRT_PI), ERFCX_POLE);
  real result = is_infinite(x) ? 0 : scaled(rounded_quotient(exactly(1), divisor), -doublings);
  if (!(x < 0)) return result;
  // erfcx(x) = 2 e^(x^2) - erfcx(-x).
  real size = limited(x, BY_TYPE(10, 27));
  exponential growth = moderate_exponential(exact_product(size, size));
  pair fraction = ordered_sum(growth.fraction.high, scaled(-result, -1 - growth.doublings));
  return scaled(fraction.high + (fraction.low + growth.fraction.low), growth.doublings + 1);
}
