// Inverse trigonometric functions: some quarter turns, plus an odd polynomial.
//
// The arctangent's argument is brought to at most 1 by taking its reciprocal. The arcsine's is
// brought to at most 1/2 by asin x = pi/2 - 2 asin sqrt((1 - x) / 2).
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   asin_f32        1.346 at 0x1.0b3b7p-1
//   asin_f64        1.252 at -0x1.0d2c4e92b365ap-1
//   acos_f32        0.820 at -0x1.00a9fap-1
//   acos_f64        0.800 at -0x1.0d722df6380c1p-1
//   atan_f32        1.507 at 0x1.1a5f4p+0
//   atan_f64        1.268 at -0x1.1f107446fb1fep+0
//   atan2_f32       1.522 at -0x1.2b677p-3, 0x1.251a3ep-2
//   atan2_f64       1.524 at -0x1.0991c7d4b2643p-14, 0x1.fe86175efd7ddp-14
//   asinpi_f32      1.442 at 0x1.011286p-1
//   asinpi_f64      1.375 at -0x1.0d6855a516007p-1
//   acospi_f32      0.861 at -0x1.011286p-1
//   acospi_f64      0.844 at -0x1.0d480480a9551p-1
//   atanpi_f32      1.460 at 0x1.254352p+0
//   atanpi_f64      1.578 at -0x1.fbad92723eb54p-1
//   atan2pi_f32     1.800 at 0x1.134f7ap+2, 0x1.da4cc8p+125
//   atan2pi_f64     1.814 at 0x1.ed7687b834063p+1, 0x1.f4f4c98de50aep+1
#pragma once
#include "pair.h"

typedef struct {
  real quarters;
  pair rest;
} arc;

INLINE real in_radians(arc x) {
  return fused(x.quarters, HALF_PI_HIGH, x.rest.high + fused(x.quarters, HALF_PI_LOW, x.rest.low));
}

INLINE real in_half_turns(arc x) {
  real low = fused(x.rest.low, TWO_OVER_PI_HIGH / 2, x.rest.high * (TWO_OVER_PI_LOW / 2));
  return fused(x.quarters, 0.5f, fused(x.rest.high, TWO_OVER_PI_HIGH / 2, low));
}

INLINE pair atan_to_one(real x) {
  real square = x * x;
  return (pair){x, x * square * POLYNOMIAL(square, ATAN_COEFFICIENTS)};
}

INLINE arc arctangent(real x) {
  real size = magnitude(x);
  _Bool steep = size > 1;
  // In f64 the reciprocal must be normal, and from this limit on it no longer matters.
  real inverse = reciprocal(BY_TYPE(size, limited(size, 0x1p64f)));
  return (arc){steep, atan_to_one(steep ? -inverse : size)};
}

// The angle of (x, |y|).
INLINE arc polar_angle(real y, real x) {
  _Bool steep = magnitude(y) > magnitude(x), backward = has_sign_bit(x);
  real rise = magnitude(steep ? x : y), run = magnitude(steep ? y : x);
  // The divisor is made normal and above 1, so that scaling loses nothing that the quotient keeps.
  real divisor = 16 * significand_of(run), dividend = scaled(rise, 4 - exponent_of(run));
  real slope = rounded_quotient(exactly(dividend), exactly(divisor));
  // The quotient is NaN where `run` is zero or infinite, and the angle a multiple of pi/4.
  real at_extreme = is_infinite(rise) ? 1 : 0;
  slope = (__builtin_isunordered(x, y) | (slope == slope)) ? slope : at_extreme;
  return (arc){steep ? 1 : backward ? 2 : 0, atan_to_one(negated_if(steep != backward, slope))};
}

// asin(near) for |x| up to 1/2, and far_sign * acos |x| beyond.
INLINE pair lesser_arc(real x, real near, real far_sign) {
  real haversine = fused(magnitude(x), -0.5f, 0.5f);
  _Bool far = magnitude(x) > 0.5f;
  pair chord = pair_root(exactly(4 * haversine));
  real square = far ? haversine : x * x, side = far ? chord.high * far_sign : near;
  real low = far ? chord.low * far_sign : 0;
  real cube = BY_TYPE(side, side + low) * square;
  return (pair){side, fused(cube, POLYNOMIAL(square, ASIN_COEFFICIENTS), low)};
}

INLINE arc arcsine(real x) { return (arc){magnitude(x) > 0.5f, lesser_arc(x, magnitude(x), -1)}; }

INLINE arc arccosine(real x) {
  real sign = with_sign_of(1, x);
  return (arc){magnitude(x) > 0.5f ? 1 - sign : 1, lesser_arc(x, -x, sign)};
}

real EXPORT(asin)(real x) { return with_sign_of(in_radians(arcsine(x)), x); }
real EXPORT(acos)(real x) { return in_radians(arccosine(x)); }
real EXPORT(atan)(real x) { return with_sign_of(in_radians(arctangent(x)), x); }
real EXPORT(atan2)(real y, real x) { return with_sign_of(in_radians(polar_angle(y, x)), y); }
real EXPORT(asinpi)(real x) { return with_sign_of(in_half_turns(arcsine(x)), x); }
real EXPORT(acospi)(real x) { return in_half_turns(arccosine(x)); }
real EXPORT(atanpi)(real x) { return with_sign_of(in_half_turns(arctangent(x)), x); }
real EXPORT(atan2pi)(real y, real x) { return with_sign_of(in_half_turns(polar_angle(y, x)), y); }
