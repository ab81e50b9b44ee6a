// Square and cube roots and their reciprocals: the hardware's estimate, then Newton's method.
//
// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:
//   sqrt_f32        0.500 at 0x1.fffffep-125
//   sqrt_f64        0.500 at 0x1.00000000f047bp+0
//   rsqrt_f32       1.000 at 0x1.000004p-126
//   rsqrt_f64       1.156 at 0x1.000353d42e1f9p+0
//   short_rsqrt_f32 1.000 at 0x1.e3bb94p-126
//   cbrt_f32        0.734 at 0x1.6ef6f6p-125
//   cbrt_f64        0.736 at 0x1.6dfebac28eb4dp-1001
//   rcbrt_f32       0.986 at 0x1.05a2bp-129
//   rcbrt_f64       0.833 at -0x1.00000a1d54fdfp+3
#pragma once
#include "native.h"

real EXPORT(sqrt)(real x) {
#if REAL_BITS == 32
  if (!ROUNDED_SQRT) return native_sqrt(x);
#endif
  return BUILTIN(sqrt)(x);
}

real EXPORT(rsqrt)(real x) {
  IF_UNSAFE_RETURN_NATIVE(rsqrt, x);
  _Bool denormal = !ESTIMATES_TAKE_DENORMALS && needs_scaling(x);
  x *= denormal ? 0x1p64f : 1;
  real estimate = estimate_rsqrt(x), shortfall = fused(-(x * estimate), estimate, 1);
  // At zero and infinity the estimate is exact and the shortfall is NaN.
  real refined = fused(estimate, rsqrt_correction(shortfall), estimate);
  return (is_finite(shortfall) ? refined : estimate) * (denormal ? 0x1p32f : 1);
}

#if REAL_BITS == 32
float dl_short_rsqrt_f32(float x) {
  return HAS_ACCURATE_APPROXIMATIONS ? native_rsqrt(x) : dl_rsqrt_f32(x);
}
#endif

// |x| = size * 8^doublings, where the size is from 1/4 to 2. The estimate is of size^(-1/3).
typedef struct {
  int doublings;
  real size;
  float estimate;
} cube_split;

INLINE cube_split split_cube(real x) {
  float doublings = __builtin_rintf(exponent_of(x) * (float)THIRD);
  real size = scaled(magnitude(x), -3 * doublings);
  return (cube_split){doublings, size, hardware_exp2(hardware_log2(size) * (float)-THIRD)};
}

// Doubling such an `x` flushes a denormal that was taken for zero, and changes nothing else.
INLINE _Bool is_own_cube_root(real x) { return (x == 0) | is_infinite(x); }

real EXPORT(cbrt)(real x) {
  cube_split split = split_cube(x);
  float inverse_square = split.estimate * split.estimate;
  real root = (float)split.size * inverse_square, slope = inverse_square * (float)THIRD;
#pragma unroll
  for (int step = 0; step < BY_TYPE(1, 2); step++)
    root = fused(fused(-(root * root), root, split.size), slope, root);
  return is_own_cube_root(x) ? x + x : with_sign_of(scaled(root, split.doublings), x);
}

real EXPORT(rcbrt)(real x) {
  cube_split split = split_cube(x);
  real estimate = split.estimate;
  real shortfall = fused(-(split.size * estimate), estimate * estimate, 1);
  real correction = shortfall * BY_TYPE(THIRD, fused(shortfall, 2.0f / 9, THIRD));
  real root = is_finite(shortfall) ? fused(estimate, correction, estimate) : estimate;
  return with_sign_of(scaled(root, -split.doublings), x);
}
