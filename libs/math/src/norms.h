// Lengths of vectors and their reciprocals. The largest component is scaled to near 1.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   hypot_f32       1.166 at -0x1.6a5f08p+1, 0x1.f52a9p-5
//   hypot_f64       1.184 at 0x1.71063a53c2f68p+1, 0x1.b1ddccb0dfadbp-19
//   norm3d_f32      1.425 at -0x1.80323p+1, 0x1.86d358p-1, -0x1.84ed26p-5
//   norm3d_f64      1.424 at 0x1.8001f51fc982cp+1, -0x1.200411dbeba11p-12, -0x1.4c22c4a8d7398p-21
//   norm4d_f32      1.617 at 0x1.014458p-1, 0x1.029b5cp-1, 0x1.69c4ccp-13, 0x1.7460eep-5
//   norm4d_f64      1.632 at -0x1.7b57a7b9fca22p+1, 0x1.6bdab8bc3a4f8p-4, 0x1.303752332e26cp+0,
//                            -0x1.b92b024a01c4ep-8
//   norm_f32        0.500 at -0x1.a0041ap+1, 0x1.fc496ap+30, 0x1.227998p+22, 0x1.68d8ccp-72,
//                            -0x1.ca4644p-109
//   norm_f64        0.500 at -0x1.f1b97864638c9p+1, -0x1.309bb4bdba7e6p+2, 0x1.ea5e5912c46aep-421,
//                            -0x1.9bcddb4c9e33ap+23, 0x1.d3db8a1fdc87dp+2
//   rhypot_f32      1.477 at -0x1.002a5p+31, 0x1.5894a8p+21
//   rhypot_f64      1.613 at -0x1.00041b0260e06p+0, 0x1.e5b2728094de8p-22
//   rnorm3d_f32     0.750 at -0x1.6297f8p+9, 0x1.2bb82ap-12, 0x1.fffffap+126
//   rnorm3d_f64     0.822 at -0x1.988cd07c1a766p+1, 0x1.148eedfad2684p+1022, -0x1.79a8d70142175p+9
//   rnorm4d_f32     0.750 at -0x1.6297f4p+9, 0x1.2bb54p-12, 0x1.fffffap+126, 0x1.df47e2p-52
//   rnorm4d_f64     0.823 at -0x1.8d304d61e04f7p+1, 0x1.0824fa22fa09bp+1022, -0x1.79a8d6f44afa3p+9,
//                            0x1.856d12d3f4286p+863
//   rnorm_f32       0.750 at 0.0, -0.0, 0x1.ad9a96p+126, -0.0, 0.0
//   rnorm_f64       0.824 at -0x1.893c54fcd7b3dp+1, 0x1.09b5c58417be7p+1022, -0x1.8c04b496c724ap+9,
//                            0x1.6787afafb0d35p+863, -0x1.ebbd05c0223f4p+1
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
