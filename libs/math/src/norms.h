// Lengths of vectors and their reciprocals. The largest component is scaled to near 1.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   hypot_f32       1.198 at -0x1.6a4768p+1, 0x1.f3709p-5
//   hypot_f64       1.193 at 0x1.71066abe50f02p+1, 0x1.b1ddc8bd2a37bp-19
//   norm3d_f32      1.489 at -0x1.74a0f8p+1, 0x1.7825fep-1, -0x1.83f028p-5
//   norm3d_f64      1.532 at 0x1.73fa61ce9953ap+17, 0x1.dd3ef5f11e08ep+1, -0x1.3127dea5718b2p-4
//   norm4d_f32      1.718 at 0x1.023ca8p-1, 0x1.ff3ac8p-2, 0x1.6a09e6p-13, 0x1.742476p-5
//   norm4d_f64      1.747 at -0x1.7b57f9321547dp+1, 0x1.6ab921056d4fcp-4, 0x1.3033a6dea96f4p+0,
//                            -0x1.b92b69e8a28c5p-8
//   norm_f32        0.750 at 0x1.4c4124p-127, -0.0, -0.0, -0x1.2808p-136, 0x1.6599fp-129
//   norm_f64        0.750 at -0x0.a9721a20f1a38p-1022, 0x0.67069655de32fp-1022,
//                            -0x0.60964057b267cp-1022, -0x0.67d435551188dp-1022,
//                            -0x0.00000081f03edp-1022
//   rhypot_f32      1.496 at -0x1.000ff4p+31, 0x1.4c8dc2p+21
//   rhypot_f64      1.656 at -0x1.00004cbe47b4ep+1, -0x1.17d41a93a3da8p-20
//   rnorm3d_f32     0.750 at -0x1.5a3bf6p+9, 0x1.211a0ep-12, 0x1.fffffap+126
//   rnorm3d_f64     0.828 at -0x1.a574f4a8d011bp+1, 0x1.01693cfa01167p+1022, -0x1.62b7745316fd9p+9
//   rnorm4d_f32     0.750 at -0x1.5faccp+9, 0x1.33216p-12, 0x1.fffffap+126, 0x1.efda9ep-52
//   rnorm4d_f64     0.828 at -0x1.88b4bf1389ab5p+1, 0x1.003c7258af281p+1022, -0x1.7e00edddeb2d6p+9,
//                            0x1.8848a7df6e40fp+863
//   rnorm_f32       0.750 at 0x1.ede4ecp+1, -0x1.a6f564p+24, -0x1.9866p+126, -0x1.2eeffp+0,
//                            -0x1.4eed06p-4
//   rnorm_f64       0.828 at -0x1.8b4c9dce58797p+1, 0x1.002b67def78c7p+1022, -0x1.8305939228498p+9,
//                            0x1.5b6ff6b6b2138p+863, -0x1.007b7b88ffdf3p+2
#pragma once
#include "pair.h"

INLINE real largest_of(int count, const real *components) {
  real largest = count > 0 ? magnitude(components[0]) : 0;
  for (int n = 1; n < count; n++) largest = larger(largest, magnitude(components[n]));
  return largest;
}

INLINE pair plain_sum_of_squares(int count, const real *components, int doublings) {
  real sum = -0.0f;
  for (int n = 0; n < count; n++) {
    real component = scaled(components[n], -doublings);
    sum = fused(component, component, sum);
  }
  return exactly(sum);
}

// No square exceeds 1, so starting from 1 lets each step's rounding error be recovered.
INLINE pair careful_sum_of_squares(int count, const real *components, int doublings) {
  pair sum = exactly(1);
  for (int n = 0; n < count; n++) {
    real component = scaled(components[n], -doublings);
    sum = plus_low(ordered_fused(component, component, sum.high), sum.low);
  }
  return (pair){sum.high - 1, sum.low};
}

typedef enum { PLAIN, CAREFUL, CAREFUL_AND_LONG } summation;

INLINE pair sum_of_squares(summation way, int count, const real *components, int doublings) {
  if (way == PLAIN) return plain_sum_of_squares(count, components, doublings);
  pair sum = careful_sum_of_squares(count, components, doublings);
  return way == CAREFUL ? sum : normalised(sum);
}

INLINE real length(summation way, int count, const real *components) {
  real largest = largest_of(count, components);
  int doublings = exponent_of(largest);
  real root = rounded(pair_root(sum_of_squares(way, count, components, doublings)));
  // An infinite component wins over a NaN.
  return is_infinite(largest) ? largest : scaled(root, doublings);
}

INLINE real inverse_length(summation way, int count, const real *components) {
  real largest = largest_of(count, components);
  int doublings = exponent_of(largest);
  pair sum = sum_of_squares(way, count, components, doublings), root = pair_rsqrt(sum);
  real result = scaled(unless_special(sum.high == 0, root.high, rounded(root)), -doublings);
  return is_infinite(largest) ? 0 : result;
}

#define VECTOR(...) LENGTH((real[]){__VA_ARGS__}), (const real[]){__VA_ARGS__}

real EXPORT(hypot)(real x, real y) { return length(PLAIN, VECTOR(x, y)); }
real EXPORT(norm3d)(real x, real y, real z) { return length(PLAIN, VECTOR(x, y, z)); }
real EXPORT(norm4d)(real x, real y, real z, real w) { return length(PLAIN, VECTOR(x, y, z, w)); }

TAKES_POINTERS
real EXPORT(norm)(int count, const real *vector) { return length(CAREFUL_AND_LONG, count, vector); }

// A reciprocal root can double an error in ulps, so three roundings in the sum are too many.
real EXPORT(rhypot)(real x, real y) { return inverse_length(PLAIN, VECTOR(x, y)); }
real EXPORT(rnorm3d)(real x, real y, real z) { return inverse_length(CAREFUL, VECTOR(x, y, z)); }
real EXPORT(rnorm4d)(real x, real y, real z, real w) {
  return inverse_length(CAREFUL, VECTOR(x, y, z, w));
}

TAKES_POINTERS
real EXPORT(rnorm)(int count, const real *vector) {
  return inverse_length(CAREFUL_AND_LONG, count, vector);
}
